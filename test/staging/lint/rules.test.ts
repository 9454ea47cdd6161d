import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { placeholderLocation, planOf } from '../../../src/drill/plan/plan.ts';
import { parseDocuments } from '../../../src/staging/lint/input/parse.ts';
import { lint } from '../../../src/staging/lint/lint.ts';
import { manifestsIn } from '../../../src/staging/lint/model/manifest.ts';
import { root } from '../../support/cli.ts';
import { planFor, scenarios } from '../../support/drills.ts';

const linted = (text) => lint(parseDocuments(text).flatMap((document) => manifestsIn(document, 'a.yaml')));
const rulesFoundIn = (...objects) =>
  linted(objects.map((object) => stringify(object)).join('---\n'))
    .map(({ severity, rule }) => `${severity} ${rule}`)
    .sort();

const labels = { app: 'web' };
const container = { name: 'web', ports: [{ name: 'http', containerPort: 8080 }] };
const template = (spec = {}) => ({ metadata: { labels }, spec: { containers: [container], ...spec } });
const object = (kind, spec, metadata = {}) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name: 'web', ...metadata },
  spec,
});
const workload = (spec, kind = 'Deployment', metadata = {}) =>
  object(kind, { selector: { matchLabels: labels }, template: template(spec) }, metadata);
const service = (port, selector = labels, metadata = {}) =>
  object('Service', { selector, ports: [{ port: 80, ...port }] }, metadata);
const good = service({ targetPort: 'http' });
const policy = (spec) => object('NetworkPolicy', { podSelector: { matchLabels: labels }, ...spec });

test.each([
  ['a matching Deployment and Service', [workload(), good], []],
  [
    'a targetPort that is not among the declared ports',
    [workload(), service({ targetPort: 9090 })],
    ['error target-port-undeclared'],
  ],
  ['a defaulted targetPort', [workload(), service()], ['error target-port-undeclared']],
  [
    'a numeric targetPort for pods that give no sign of their port',
    [workload({ containers: [{ name: 'web' }] }), service()],
    [],
  ],
  [
    'a numeric targetPort for pods whose arguments give another port',
    [workload({ containers: [{ name: 'web', args: ['--listen=:8080'] }] }), service()],
    ['warning target-port-undeclared'],
  ],
  ...[
    [{ args: ['--metrics-port', '9090'] }, []],
    [{ env: [{ name: 'ADMIN_ADDR', value: '0.0.0.0:9090' }] }, []],
    [{ env: [{ name: 'UPSTREAM', value: 'http://other:9090' }] }, ['error target-port-undeclared']],
    [
      {
        env: [
          { name: 'DB_HOST', value: 'db' },
          { name: 'DB_PORT', value: '9090' },
        ],
      },
      ['error target-port-undeclared'],
    ],
  ].map(([fields, expected]) => [
    `an undeclared port beside ${JSON.stringify(fields)}`,
    [workload({ containers: [{ ...container, ...fields }] }), service({ targetPort: 9090 })],
    expected,
  ]),
  ['a Service whose pods are in other files', [good], []],
  ['an unknown name', [workload(), service({ targetPort: 'web' })], ['error target-port-unresolved']],
  ['a quoted number', [workload(), service({ targetPort: '8080' })], ['error quoted-port']],
  ['another protocol', [workload(), service({ targetPort: 8080, protocol: 'UDP' })], ['error protocol-mismatch']],
  ['a near miss', [workload(), service({ targetPort: 8080 }, { app: 'wbe' })], ['error selector-no-match']],
  [
    'pods in another namespace',
    [workload({}, 'Deployment', { namespace: 'a' }), service({ targetPort: 8080 }, labels, { namespace: 'b' })],
    ['error selector-other-namespace'],
  ],
  [
    "a native sidecar's port",
    [workload({ initContainers: [{ name: 's', restartPolicy: 'Always', ports: [{ containerPort: 80 }] }] }), service()],
    [],
  ],
  [
    "an init container's port",
    [workload({ initContainers: [{ name: 's', ports: [{ containerPort: 80 }] }] }), service()],
    ['error target-port-undeclared'],
  ],
  [
    'a probe of an unknown name',
    [workload({ containers: [{ ...container, readinessProbe: { httpGet: { port: 'admin' } } }] })],
    ['error probe-port'],
  ],
  [
    'egress without DNS',
    [workload(), policy({ policyTypes: ['Egress'], egress: [{ ports: [{ port: 443 }] }] })],
    ['warning policy-blocks-dns'],
  ],
  [
    'fsGroup on a hostPath',
    [
      workload({
        securityContext: { fsGroup: 5, runAsUser: 5 },
        volumes: [{ name: 'd', hostPath: { path: '/d' } }],
        containers: [{ ...container, volumeMounts: [{ name: 'd', mountPath: '/d' }] }],
      }),
    ],
    ['warning fsgroup-hostpath'],
  ],
  ...['service', 'Service.', 'Servce', 'Ｓｅｒｖｉｃｅ'].map((kind) => [
    `the kind ${kind}`,
    [workload(), { ...service(), kind }],
    ['error malformed', 'error target-port-undeclared'],
  ]),
  ['a misspelt key', [object('Pod', template().spec, { lables: labels })], ['error misspelt-key']],
  [
    'a finding that an annotation ignores',
    [workload(), service({}, labels, { annotations: { 'faultdrill/ignore': 'target-port-undeclared' } })],
    [],
  ],
  ...['StatefulSet', 'DaemonSet', 'ReplicaSet'].map((kind) => [
    `a ${kind}`,
    [workload({}, kind), service()],
    ['error target-port-undeclared'],
  ]),
])('%s', (_what, objects, expected) => expect(rulesFoundIn(...objects)).toEqual(expected));

test('no healthy app of the catalogue has an error', () => {
  const errors = scenarios.flatMap((scenario) =>
    rulesFoundIn(...planOf(scenario, 0, placeholderLocation, true).objects)
      .filter((each) => each.startsWith('error'))
      .map((each) => `${scenario.id}: ${each}`),
  );
  expect(errors).toEqual([]);
});

test('the order of the objects changes no finding', () => {
  const { objects } = planFor('stale-target-port');
  const orders = fc.shuffledSubarray(objects, { minLength: objects.length });
  fc.assert(
    fc.property(orders, (order) => void expect(rulesFoundIn(...order)).toEqual(['error target-port-undeclared'])),
    { numRuns: 20 },
  );
});

test('no value in any field makes a rule throw', () => {
  const paths = (value, path = []) =>
    typeof value === 'object'
      ? Object.keys(value).flatMap((key) => [[...path, key], ...paths(value[key], [...path, key])])
      : [];
  const objects = [workload(), good, policy({ ingress: [{ ports: [{ port: 80 }] }] })];
  fc.assert(
    fc.property(fc.constantFrom(...paths(objects)), fc.jsonValue({ maxDepth: 2 }), (path, value) => {
      const copy = JSON.parse(JSON.stringify(objects));
      path.slice(0, -1).reduce((within, key) => within[key], copy)[path.at(-1)] = value;
      for (const { line } of linted(JSON.stringify({ kind: 'List', items: copy }, null, 1)))
        expect(line).toBeGreaterThan(0);
    }),
    { numRuns: 600 },
  );
});

const samples = join(root, 'test/staging/lint/samples');

test('a variable in place of any one value of a sample is blamed for nothing else', () => {
  const found = readdirSync(samples).flatMap((name) => {
    const lines = readFileSync(join(samples, name, 'fixed.yaml'), 'utf8').split('\n');
    return lines.flatMap((line, index) => {
      const edited = line.replace(/^([ -]*(?!kind|apiVersion)[\w./-]+: )[\w"][^#]*$/, '$1$${VALUE}');
      return edited === line ? [] : linted(lines.with(index, edited).join('\n'));
    });
  });
  const blamed = found.filter(({ message }) => message.includes('{VALUE}')).map(({ rule }) => rule);
  expect([...new Set(blamed)]).toEqual(['unfilled-variable']);
});
