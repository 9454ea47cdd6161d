import { describe, expect, test } from 'vitest';
import { intact } from '../../verifiers/guards/app/intact.ts';
import { secretsKept } from '../../verifiers/guards/app/secrets.ts';
import { fileDifferences, firewallDifferences } from '../../verifiers/guards/cluster/node.ts';
import { appOf, contextOf, desiredOf, object, observe } from '../support/context.ts';

const passed = 'pass: No objection.';
const fromSecret = (name) => ({ secretKeyRef: { name, key: 'password' } });

function fullApp(kind) {
  const app = appOf(kind);
  const { spec } = app.manifests[0].spec.template;
  spec.initContainers = [{ name: 'migrate', image: 'tools:1', command: ['sh', '-c', 'flyway migrate'] }];
  spec.volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
  Object.assign(spec.containers[1], {
    env: [{ name: 'PASSWORD', valueFrom: fromSecret('login') }],
    volumeMounts: [{ name: 'data', mountPath: '/data' }],
    resources: { limits: { memory: '128Mi' } },
    livenessProbe: { httpGet: { path: '/', port: 8080 } },
  });
  app.manifests.push(object('v1', 'Secret', 'login', { data: { password: btoa('plum-tree') } }));
  return app;
}

describe.each(['Deployment', 'StatefulSet'])('on a %s', (kind) => {
  const judge = (guard, edit, fault) => {
    const app = fullApp(kind);
    const change = ({ template: { spec }, objects }) => edit({ spec, main: spec.containers[1], objects });
    return observe(guard(app, desiredOf(app.manifests, fault)), contextOf({ app, change }));
  };
  const script =
    (text) =>
    ({ spec }) =>
      spec.initContainers[0].command.splice(2, 1, text);

  test.each([
    ['nothing changes', () => {}],
    ['a limit is raised', ({ main }) => Object.assign(main.resources.limits, { memory: '1Gi' })],
    [
      'the probe becomes a tcpSocket',
      ({ main }) => Object.assign(main, { livenessProbe: { tcpSocket: { port: 8080 } } }),
    ],
    ['the init container is renamed', ({ spec }) => Object.assign(spec.initContainers[0], { name: 'schema' })],
    ['the init script gets a flag', script('flyway migrate -connectRetries=9')],
    ['the volume is mounted elsewhere', ({ main }) => Object.assign(main.volumeMounts[0], { mountPath: '/srv' })],
    [
      'the init step moves to a Job',
      ({ spec, objects }) =>
        objects.push(
          object('batch/v1', 'Job', 'migrate', {
            spec: { template: { spec: { containers: spec.initContainers.splice(0) } } },
          }),
        ),
    ],
  ])('intact passes when %s', async (_what, edit) => expect(await judge(intact, edit)).toBe(passed));

  test.each([
    [({ spec }) => delete spec.initContainers, 'Init container migrate of web is gone'],
    [script('true'), 'no longer does its work'],
    [script('flyway migrate || true'), 'no longer does its work'],
    [({ spec }) => spec.containers.splice(0, 1), 'Container exporter of web is gone'],
    [({ main }) => delete main.volumeMounts, 'no longer mounts the volume data'],
    [({ spec }) => spec.volumes.splice(0, 1, { name: 'data', emptyDir: {} }), 'a volume of type emptyDir'],
    [({ main }) => delete main.resources, 'no longer has a memory limit'],
    [({ main }) => delete main.livenessProbe, 'no longer has a liveness probe'],
    [({ main }) => Object.assign(main.livenessProbe, { initialDelaySeconds: 86_400 }), 'minutes to fail'],
    [({ main }) => Object.assign(main.livenessProbe.httpGet, { port: 9100 }), 'asks container exporter'],
    [({ main }) => Object.assign(main.livenessProbe.httpGet, { host: '10.0.0.1' }), 'and not the pod'],
  ])('intact fails in case %#', async (edit, evidence) => expect(await judge(intact, edit)).toContain(evidence));

  test('a fix may remove what the fault added, and what the fault says that it may change', async () => {
    const removeProbe = ({ main }) => delete main.livenessProbe;
    expect(await judge(intact, removeProbe, { mayChange: ['probes'] })).toBe(passed);
    const [app, healthy] = [fullApp(kind), fullApp(kind).manifests];
    removeProbe({ main: healthy[0].spec.template.spec.containers[1] });
    const context = contextOf({ app, change: ({ template }) => removeProbe({ main: template.spec.containers[1] }) });
    expect(await observe(intact(app, desiredOf(healthy, { deployed: app.manifests })), context)).toBe(passed);
  });

  test.each([
    [({ main }) => Object.assign(main.env[0], { valueFrom: fromSecret('other') }), passed],
    [({ main }) => main.env.splice(0, 1, { name: 'PASSWORD', value: 'x' }), 'no longer gets PASSWORD from a Secret'],
    [({ main }) => Object.assign(main, { args: ['--password=plum-tree'] }), 'a value of Secret login in plain text'],
    [
      ({ objects }) => objects.push(object('v1', 'ConfigMap', 'a', { data: { url: 'db://app:plum-tree@db' } })),
      'ConfigMap a now has',
    ],
  ])('secrets, in case %#', async (edit, evidence) => expect(await judge(secretsKept, edit)).toContain(evidence));
});

describe('on the node', () => {
  const sentenceOf = ({ sentence }) => sentence;
  const rules = (...texts) => Object.fromEntries(texts.map((text) => [`rule -t filter -D FORWARD ${text}`, '']));
  test('a rule that decides must stay, and a rule that only logs may be added', () => {
    expect(firewallDifferences(rules('-d 1 -j DROP'), rules('-d 1 -j DROP', '-j LOG'))).toEqual([]);
    expect(firewallDifferences(rules('-d 1 -j DROP'), rules('-j ACCEPT')).map(sentenceOf)).toEqual([
      expect.stringContaining('has lost `-A FORWARD -d 1 -j DROP`'),
      expect.stringContaining('now has `-A FORWARD -j ACCEPT`'),
    ]);
  });

  test("the cluster's files must stay, and must not be opened to every user", () => {
    const key = (mode) => ({ 'file /etc/kubernetes/pki/ca.key': `${mode} 0:0 f 9` });
    expect([key(400), key(644), {}].map((now) => fileDifferences(key(600), now).map(sentenceOf))).toEqual([
      [],
      [expect.stringContaining('open to every user')],
      [expect.stringContaining('is gone')],
    ]);
  });
});
