import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readManifests, toYaml } from '../../../src/api/yaml.ts';
import { parseDocuments } from '../../../src/staging/lint/input/parse.ts';
import { lint } from '../../../src/staging/lint/lint.ts';
import { manifestsIn } from '../../../src/staging/lint/model/manifest.ts';
import { scratch } from '../../support/cli.ts';

describe('unquoted scalars', () => {
  const all = (texts, value) => texts.split(' ').map((text) => [text, value ?? text]);
  // Each value is what kubectl 1.33 prints for `kubectl label --local -f FILE a=b -o json`.
  const scalars = [
    ...all('y Y yes Yes YES on On ON true True TRUE', true),
    ...all('n N no No NO off Off OFF false False FALSE', false),
    ...all('1000 +1000 1_000 1e3 1E+3 1000. 01750 0x3e8 0b1111101000', 1000),
    ...all('yEs oN nULL _1 0x 0b2 1.2.3 500m 1Gi = 2001-12-14 2001-12-14T21:59:43Z'),
    ['~', null],
    ['null', null],
    ['0644', 420],
    ['-0644', -420],
    ['089', 89],
    ['1.10', 1.1],
    ['-.5', -0.5],
    ...all('0o14 0O14 0XC 0B1100', 12),
    ...all('1:30 1:30.5 . e3 ._5 1e999 0x1FFFFFFFFFFFFFFFF'),
  ];

  const manifestWith = (text) => `apiVersion: example.com/v1\nkind: Test\nmetadata:\n  name: a\nvalue: ${text}\n`;
  const byLint = (text) => parseDocuments(manifestWith(text))[0].value.value;
  const byReadManifests = (text) => readManifests(join(scratch({ 'a.yaml': manifestWith(text) }), 'a.yaml'))[0].value;

  test.each(scalars)('lint and readManifests both read %s as %j', (text, value) => {
    expect([byLint(text), byReadManifests(text)]).toEqual([value, value]);
  });

  test.each(scalars)('toYaml writes the text %s so that it stays text, and %j as itself', (text, value) => {
    expect(parseDocuments(toYaml({ text, value }))[0].value).toEqual({ text, value });
  });
});

describe('a field that must be a string', () => {
  const object = (kind, body) => `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: a\n${body}`;
  const pod = (spec) => object('Pod', `spec:\n  containers:\n    - name: a\n${spec}`);
  const expression =
    'matchExpressions:\n        - key: a\n          operator: In\n          values:\n          - VALUE';
  const places = {
    'a label': object('Namespace', '  labels:\n    public: VALUE'),
    'a label whose key is a boolean': object('Namespace', '  labels:\n    a: b\n    on: VALUE'),
    'an annotation': object('Ingress', '  annotations:\n    a: b\n    public: VALUE'),
    'a namespace': object('Service', '  namespace: VALUE'),
    "a Service's selector": object('Service', 'spec:\n  clusterIP: None\n  selector:\n    public: VALUE'),
    matchLabels: object('PodDisruptionBudget', 'spec:\n  selector:\n    matchLabels:\n      public: VALUE'),
    matchExpressions: object('NetworkPolicy', `spec:\n  podSelector:\n      ${expression}`),
    'a nodeSelector': pod('  nodeSelector:\n    gpu: VALUE'),
    'a node affinity': pod(
      `  affinity:\n   nodeAffinity:\n    requiredDuringSchedulingIgnoredDuringExecution:\n     nodeSelectorTerms:\n      - ${expression}`,
    ),
    'a toleration': pod('  tolerations:\n    - key: gpu\n      value: VALUE'),
    'an env value': pod('      env:\n        - name: PUBLIC\n          value: VALUE'),
    'an argument': pod('      args:\n        - --public\n        - VALUE'),
    'a ConfigMap': object('ConfigMap', 'data:\n  a: b\n  public: VALUE'),
    'a Secret': object('Secret', 'stringData:\n  public: VALUE'),
  };
  const errorsIn = (text) =>
    lint(parseDocuments(text).flatMap((document) => manifestsIn(document, 'a.yaml'))).filter(
      ({ severity }) => severity === 'error',
    );

  test.each(Object.entries(places))('in %s, a boolean or a number must be quoted', (_place, text) => {
    const line = text.split('\n').findIndex((each) => each.includes('VALUE')) + 1;
    for (const value of ['yes', 'Off', 'n', '0644', '1e3']) {
      expect(errorsIn(text.replace('VALUE', value))).toMatchObject([
        { rule: 'malformed', line, message: expect.stringContaining('Put the value in quotes.') },
      ]);
    }
    for (const value of ['"yes"', '!!str yes', '2001-12-14', '1:30'])
      expect(errorsIn(text.replace('VALUE', value))).toEqual([]);
  });

  test('an annotation or a ConfigMap may contain a template for another tool', () => {
    for (const text of [places['an annotation'], places['a ConfigMap']])
      expect(errorsIn(text.replace('VALUE', '"{{ .Data.token }}"'))).toEqual([]);
  });
});
