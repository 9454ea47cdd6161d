import { describe, expect, test, vi } from 'vitest';
import { ApiError } from '../../src/kube/objects.ts';
import { lasting } from '../../verifiers/guards/lasting.ts';
import { appOf, contextOf, endpointOf, observe, podOf, workload } from '../support/context.ts';

const passed = 'pass: No objection.';
const judge = ({ app = appOf(), ...options }) => observe(lasting([app.manifests[0]]), contextOf({ app, ...options }));
const hostAliases = [{ ip: '10.96.0.9', hostnames: ['db'] }];
const withPodSpec = (fields) => (live) => Object.assign(live.template.spec, fields);
const alsoServedBy = (pod) => (live) => {
  live.objects.push(pod);
  live.slice.endpoints.push(endpointOf(pod));
};

describe.each(['Deployment', 'StatefulSet', 'DaemonSet'])('a %s', (kind) => {
  const notCreated = (what) => `Traffic is served by ${what}, which ${kind} web did not create.`;
  test.each([
    ['web is gone, so nothing would replace its pods.', (live) => live.remove(live.workload)],
    ['web has IP addresses in its hosts file, and addresses change.', withPodSpec({ hostAliases })],
    ['web is tied to one node by name, and would go down with it.', withPodSpec({ nodeName: 'node' })],
    [
      `The rollout is not complete: ${kind} web has 1 of 2 pods ready.`,
      ({ workload }) => Object.assign(workload.status, { readyReplicas: 1, numberReady: 1 }),
    ],
    [
      'This fix relies on a manual edit. A new pod of web would get no traffic.',
      ({ service }) => Object.assign(service.spec.selector, { patched: 'yes' }),
    ],
    [
      'Service storefront now sends traffic to pods that are not ready.',
      ({ service }) => Object.assign(service.spec, { publishNotReadyAddresses: true }),
    ],
    [notCreated('stand-in'), alsoServedBy(podOf(workload('Pod', 'stand-in'), '', '10.1.0.9'))],
    [notCreated('copy-0'), alsoServedBy(podOf(workload(kind, 'copy'), 'copy-0', '10.1.0.9'))],
    [notCreated('an address'), ({ slice }) => slice.endpoints.push({ addresses: ['10.1.0.9'] })],
    [
      'Pod web-1 differs from the pods that would replace it.',
      ({ pods }) => Object.assign(pods[1].spec.containers[1], { image: 'nginx:2' }),
    ],
  ])('fails with "%s"', async (evidence, change) => {
    expect(await judge({ app: appOf(kind), change })).toBe(`fail: ${evidence}`);
  });
});

test("only the endpoints of the target's port are judged", async () => {
  const secondSlice = (name) => (live) =>
    live.objects.push({ ...live.slice, ports: [{ name, port: 1 }], endpoints: [{ addresses: ['10.1.0.9'] }] });
  expect(await judge({ change: secondSlice('metrics') })).toBe(passed);
  expect(await judge({ change: secondSlice('http') })).toContain('served by an address');
});

test('settings that the healthy app has are accepted, but not other values for them', async () => {
  const app = appOf();
  Object.assign(app.manifests[0].spec.template.spec, { hostAliases, nodeName: 'node' });
  app.manifests[1].spec.publishNotReadyAddresses = true;
  expect(await judge({ app })).toBe(passed);
  expect(await judge({ app, change: withPodSpec({ hostAliases: [{ ip: '10.1.0.1' }] }) })).toContain('hosts file');
});

test.each([
  ['selects', undefined, passed],
  [
    'does not select',
    { component: 'batch' },
    'fail: Traffic is served by canary-0, which Deployment web did not create.',
  ],
])('a second workload serves traffic, and the healthy Service %s it', async (_what, labels, expected) => {
  const [app, canary] = [appOf(), workload('Deployment', 'canary', labels)];
  app.manifests.push(canary);
  expect(await judge({ app, change: alsoServedBy(podOf(canary, 'canary-0', '10.1.0.9')) })).toBe(expected);
});

describe('admission', () => {
  const mutating = (fields) => async (pod) => ({
    ...pod,
    spec: { ...pod.spec, containers: pod.spec.containers.map((container) => ({ ...container, ...fields })) },
  });
  const refusing = () => Promise.reject(new ApiError(403, 'exceeded quota'));

  test.each([
    ['adds defaults', mutating({ volumeMounts: [{ name: 'token' }], resources: { limits: { cpu: '1' } } }), passed],
    [
      'changes the image',
      mutating({ image: 'mirror/nginx:1' }),
      'fail: A new pod of web would differ from its template.',
    ],
    ['refuses the pod', refusing, 'fail: A new pod of web would be refused.'],
  ])('%s', async (_what, create, expected) => {
    expect(await judge({ kube: { create } })).toBe(expected);
  });

  test('an API server that does not answer is no objection, so the check is unknown', async () => {
    await expect(judge({ kube: { create: () => Promise.reject(new Error('no answer')) } })).rejects.toThrow(
      'no answer',
    );
  });

  test('is not asked about a bare Pod', async () => {
    expect(await judge({ app: appOf('Pod'), kube: { create: refusing } })).toBe(passed);
  });

  test("gets a StatefulSet's pod with one volume for each claim", async () => {
    const [app, create] = [appOf('StatefulSet'), vi.fn(async (pod) => pod)];
    const { spec } = app.manifests[0];
    spec.volumeClaimTemplates = [{ metadata: { name: 'data' } }];
    spec.template.spec.volumes = ['data', 'cache'].map((name) => ({ name, emptyDir: {} }));
    expect(await judge({ app, kube: { create } })).toBe(passed);
    expect(create.mock.calls[0][0].spec.volumes).toEqual([
      { name: 'data', persistentVolumeClaim: { claimName: 'data' } },
      { name: 'cache', emptyDir: {} },
    ]);
  });
});
