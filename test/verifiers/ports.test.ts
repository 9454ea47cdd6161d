import { describe, expect, test } from 'vitest';
import { listeningPorts, sendsToClosedPort } from '../../src/api/ports.ts';
import { defaultPortOf } from '../../src/workload/sample-program.ts';
import { appOf, contextOf, object } from '../support/context.ts';

const sample = (fields) => ({ name: 'server', image: 'sample:1', args: ['service'], ...fields });
const onPort = (value) => ({ env: [{ name: 'PORT', value }] });
const sidecar = {
  name: 'proxy',
  image: 'proxy:1',
  restartPolicy: 'Always',
  ports: [{ name: 'mesh', containerPort: 15_001 }],
};
const settings = [
  object('v1', 'ConfigMap', 'settings', { data: { PORT: '7001' } }),
  object('v1', 'Secret', 'settings', { data: { port: btoa('7002') } }),
];

function contextWith({ containers, initContainers, servicePort, kind, change = () => {}, outcomes = [] }) {
  return contextOf({
    app: appOf(kind),
    answer: (_request, index) => ({ outcome: outcomes[index] }),
    change(live) {
      live.objects.push(...settings);
      Object.assign(live.template.spec, { initContainers }, containers && { containers });
      Object.assign(live.service.spec.ports[1], servicePort);
      change(live);
    },
  });
}

describe('listeningPorts', () => {
  test.each([
    ['PORT', onPort('7000,7100'), [7000, 7100]],
    ['a ConfigMap', { envFrom: [{ configMapRef: { name: 'settings' } }] }, [7001]],
    ['a Secret', { env: [{ name: 'PORT', valueFrom: { secretKeyRef: { name: 'settings', key: 'port' } } }] }, [7002]],
    ['PORT before a ConfigMap', { ...onPort('7000'), envFrom: [{ configMapRef: { name: 'settings' } }] }, [7000]],
    ['BUILD', { env: [{ name: 'BUILD', value: '2.1' }] }, [defaultPortOf('2.1')]],
    ['its role', { ...onPort('7000'), args: ['appliance'] }, [8443]],
  ])('the sample program takes its ports from %s, and not from the declared ones', async (_what, fields, ports) => {
    const containers = [sample({ ...fields, ports: [{ containerPort: 1 }] })];
    expect(await listeningPorts(contextWith({ containers }))).toEqual(ports);
  });

  test.each([
    ['another image', { image: 'nginx:1' }],
    ["another command in the sample program's image", { command: ['node', 'other.js'] }],
  ])("%s is assumed to listen on the target's port", async (_what, fields) => {
    const containers = [sample({ ...onPort('7000'), ports: [{ containerPort: 1 }], ...fields })];
    expect(await listeningPorts(contextWith({ containers }))).toEqual([8080]);
  });

  test.each(['Deployment', 'StatefulSet', 'Pod'])(
    'sidecars of a %s count, and init containers do not',
    async (kind) => {
      const initContainers = [{ name: 'migrate', image: 'migrate:1', ports: [{ containerPort: 1 }] }, sidecar];
      expect(await listeningPorts(contextWith({ kind, initContainers }))).toEqual([9100, 8080, 15_001]);
    },
  );

  test('a deleted workload has none', async () => {
    expect(await listeningPorts(contextWith({ change: (live) => live.remove(live.workload) }))).toEqual([]);
  });
});

describe('sendsToClosedPort', () => {
  const containers = [sample({ ...onPort('80,7000'), ports: [{ name: 'web', containerPort: 8080 }] })];
  test.each([
    [7000, false],
    [undefined, false],
    [8080, true],
    ['web', true],
    ['undeclared', true],
  ])('for the sample program and the targetPort %s it is %s, with no request', async (targetPort, isClosed) => {
    const context = contextWith({ containers, servicePort: { targetPort } });
    expect([await sendsToClosedPort(context), context.sent]).toEqual([isClosed, []]);
  });

  test.each([
    [9999, ['answered', 'answered'], false],
    [9999, ['answered', 'reset'], false],
    [8080, ['answered', 'refused'], true],
    // After a timeout, the manifests decide.
    [8080, ['answered', 'timed out'], false],
    [9999, ['answered', 'timed out'], true],
  ])('for another program, the targetPort %i and the replies %j it is %s', async (targetPort, outcomes, isClosed) => {
    for (const kind of ['Deployment', 'StatefulSet']) {
      const context = contextWith({ kind, servicePort: { targetPort }, outcomes });
      expect(await sendsToClosedPort(context)).toBe(isClosed);
      expect(context.sent).toMatchObject(
        ['10.1.0.1', '10.1.0.2'].map((host) => ({ protocol: 'tcp', host, port: targetPort, send: '' })),
      );
    }
  });

  test('a bare Pod is asked at the number of a named port', async () => {
    const context = contextWith({
      kind: 'Pod',
      initContainers: [sidecar],
      servicePort: { targetPort: 'mesh' },
      outcomes: ['refused'],
    });
    expect([await sendsToClosedPort(context), context.sent]).toMatchObject([true, [{ port: 15_001 }]]);
  });

  const noneReady = ({ pods }) => pods.map(({ status }) => status.conditions.pop());
  const rollingOut = ({ workload }) => Object.assign(workload.status, { updatedReplicas: 1 });
  const configured = (port) => (live) => {
    noneReady(live);
    live.objects.push(object('v1', 'ConfigMap', 'nginx', { data: { 'nginx.conf': `listen ${port};` } }));
    live.template.spec.volumes = [{ name: 'config', configMap: { name: 'nginx' } }];
  };
  test.each([
    [
      'no pod is ready, and a fix has configured the port',
      { change: configured(9999), servicePort: { targetPort: 9999 } },
      false,
    ],
    [
      'no pod is ready, and another port is configured',
      { change: configured(19_999), servicePort: { targetPort: 9999 } },
      true,
    ],
    ['no pod is ready and the port is right', { change: noneReady }, false],
    ['no pod is ready and the port is wrong', { change: noneReady, servicePort: { targetPort: 9999 } }, true],
    ['the port is UDP and wrong', { servicePort: { protocol: 'UDP', targetPort: 9999 } }, true],
    ['a rollout is in progress', { change: rollingOut, servicePort: { targetPort: 9999 } }, false],
    ['the Service was deleted', { change: (live) => live.remove(live.service) }, true],
    ['the workload was deleted', { change: (live) => live.remove(live.workload) }, true],
  ])('another program is not asked when %s', async (_what, options, isClosed) => {
    const context = contextWith(options);
    expect([await sendsToClosedPort(context), context.sent]).toEqual([isClosed, []]);
  });
});
