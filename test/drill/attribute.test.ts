import { expect, test } from 'vitest';
import { objectChanges } from '../../src/drill/changes/net.ts';

const deployment = (container, annotations) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'api' },
  spec: { template: { metadata: { annotations }, spec: { containers: [{ name: 'api', image: 'a', ...container }] } } },
});

/** The last keys of the changed fields that are not counted as a part of this fix. */
function unrelated(run, before, after, ...others) {
  const faults = [{ id: 'fault', fields: [], culprits: [{ kind: 'Deployment', name: 'api' }], fixes: [{ run }] }];
  const situation = { faults, namespace: 'shop', trafficFlows: true, hide: (value) => value };
  return objectChanges([{ object: after, before, after }, ...others], situation)
    .filter(({ fault }) => !fault)
    .flatMap(({ paths }) => paths.map((path) => path.at(-1)));
}

test('an annotation with a slash belongs to the fix that names it, and another does not', () => {
  const after = deployment({}, { 'checksum/settings': '1', 'my/note': 'x' });
  expect(unrelated('{"checksum/settings":"1"}', deployment({}, { a: 'b' }), after)).toEqual(['a', 'my/note']);
});

test('the fields of a part belong to the fix that removes that part', () => {
  const before = deployment({ readinessProbe: { exec: { command: ['true'] } }, tty: true });
  const after = deployment({ readinessProbe: { httpGet: { port: 80 } } });
  expect(unrelated('{"readinessProbe":{"exec":null,"httpGet":{"port":80}}}', before, after)).toEqual(['tty']);
});

test('an item that a JSON patch removes by its position belongs to the fix, and an added one does not', () => {
  const run = '[{"op":"remove","path":"/containers/0/env/0"},{"op":"replace","path":"/containers/0/image"}]';
  const after = deployment({ image: 'b', env: [{ name: 'DEBUG' }] });
  expect(unrelated(run, deployment({ env: [{ name: 'WRONG' }] }), after)).toEqual(['DEBUG']);
});

test('a field belongs to the fix that sets it with a flag', () => {
  const scaled = (replicas) => ({ ...deployment(), spec: { ...deployment().spec, replicas } });
  expect(unrelated('kubectl scale deployment/api --replicas 3', scaled(2), scaled(3))).toEqual([]);
});

test('a port that comes back under another name belongs to the fix', () => {
  const withPort = (name, protocol) => deployment({ ports: [{ name, protocol, containerPort: 8125 }] });
  expect(unrelated('{"old":null}', withPort('old', 'TCP'), withPort('new', 'UDP'))).toEqual([]);
});

test('a variable that the fix refers to belongs to it', () => {
  const after = deployment({
    env: [{ name: 'HOST', value: 'x' }, { name: 'URL', value: '$(HOST):1' }, { name: 'TZ' }],
  });
  expect(unrelated('set env URL=x', deployment({ env: [{ name: 'URL', value: 'y' }] }), after)).toEqual(['TZ']);
});

test('a new ConfigMap belongs to the fix that reads it', () => {
  const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'new-settings' } };
  const after = deployment({ envFrom: [{ configMapRef: { name: 'new-settings' } }] });
  const created = { object: configMap, after: configMap };
  expect(unrelated('set env HOST=', deployment({ env: [{ name: 'HOST' }] }), after, created)).toEqual([]);
});

test('a variable with the number of the port that the fix has changed belongs to it', () => {
  const onPort = (containerPort, env) => deployment({ ports: [{ name: 'http', containerPort }], env });
  const env = [
    { name: 'PORT', value: '8080' },
    { name: 'WORKERS', value: '8080' },
  ];
  expect(unrelated('{"containerPort":8080}', onPort(80, []), onPort(8080, env))).toEqual(['WORKERS']);
});
