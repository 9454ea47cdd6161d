import { describe, expect, test } from 'vitest';
import { connect } from '../../src/kube/api.ts';
import { kubeOver } from '../../src/kube/client.ts';
import { discover } from '../../src/kube/resources.ts';
import { apiServer } from '../support/loopback.ts';

const resource = (kind, resource, scope = 'Namespaced') => ({
  resource,
  responseKind: { kind },
  scope,
  verbs: ['get'],
});
const group = (name, versions) => ({
  metadata: { name },
  versions: Object.entries(versions).map(([version, resources]) => ({ version, resources })),
});
const [gateways, services] = [resource('Gateway', 'gateways'), resource('Service', 'services')];
const core = [group(undefined, { v1: [services] })];
const groups = [
  group('gateway.networking.k8s.io', { v1: [gateways, resource('GatewayClass', 'gatewayclasses', 'Cluster')] }),
  group('networking.istio.io', { v1: [gateways], v1beta1: [gateways, resource('Sidecar', 'sidecars')] }),
  group('serving.knative.dev', { v1: [services] }),
  group('metrics.k8s.io', { v1beta1: undefined, v1alpha1: [{ resource: 'pods' }] }),
];

/** `calls` lists the requests other than discovery. */
async function cluster(answer = () => [200, { items: [], metadata: {} }], installed = groups) {
  const calls = [];
  const { access, requests } = await apiServer((request) => {
    const items = { '/api': core, '/apis': installed }[request.url];
    if (items) return request.headers.accept.includes('as=APIGroupDiscoveryList') ? [200, { items }] : [406, ''];
    calls.push(request);
    return answer(request);
  });
  const api = connect(access);
  return { api, kube: kubeOver(api).in('shop'), calls, requests, lines: () => calls.map(({ line }) => line) };
}

const object = (apiVersion, kind, metadata = {}) => ({ apiVersion, kind, metadata: { name: 'a', ...metadata } });
const missing = ({ method }) => (method === 'GET' ? [404, { message: 'not found' }] : [201, {}]);

describe('paths', () => {
  test.each([
    ['Service', '/api/v1/namespaces/shop/services/a'],
    ['Node', '/api/v1/nodes/a'],
    ['Ingress', '/apis/networking.k8s.io/v1/namespaces/shop/ingresses/a'],
    ['NetworkPolicy', '/apis/networking.k8s.io/v1/namespaces/shop/networkpolicies/a'],
    ['Deployment.apps', '/apis/apps/v1/namespaces/shop/deployments/a'],
    ['ClusterRole', '/apis/rbac.authorization.k8s.io/v1/clusterroles/a'],
  ])('the built-in kind %s needs no discovery', async (kind, url) => {
    const { kube, requests } = await cluster();
    await kube.get(kind, 'a');
    expect(requests).toMatchObject([{ method: 'GET', url }]);
  });

  test.each([
    ['Gateway.networking.istio.io', '/apis/networking.istio.io/v1/namespaces/shop/gateways/a'],
    ['Gateway.gateway.networking.k8s.io', '/apis/gateway.networking.k8s.io/v1/namespaces/shop/gateways/a'],
    ['Gateway', '/apis/gateway.networking.k8s.io/v1/namespaces/shop/gateways/a'],
    ['GatewayClass', '/apis/gateway.networking.k8s.io/v1/gatewayclasses/a'],
    ['Service.serving.knative.dev', '/apis/serving.knative.dev/v1/namespaces/shop/services/a'],
  ])('%s is discovered once, and Service still means the core kind', async (kind, url) => {
    const { kube, lines, requests } = await cluster();
    for (const each of [kind, kind, 'Service']) await kube.get(each, 'a');
    expect(lines()).toEqual([`GET ${url}`, `GET ${url}`, 'GET /api/v1/namespaces/shop/services/a']);
    expect(requests).toHaveLength(5);
  });

  test.each([
    [object('networking.istio.io/v1beta1', 'Gateway'), '/apis/networking.istio.io/v1beta1/namespaces/shop/gateways'],
    [object('gateway.networking.k8s.io/v1', 'Gateway'), '/apis/gateway.networking.k8s.io/v1/namespaces/shop/gateways'],
    [object('serving.knative.dev/v1', 'Service'), '/apis/serving.knative.dev/v1/namespaces/shop/services'],
    [object('v1', 'Service', { namespace: 'other' }), '/api/v1/namespaces/other/services'],
  ])('$apiVersion $kind is created and applied in its own group, version and namespace', async (object, path) => {
    const { kube, lines } = await cluster(missing);
    await kube.create(object);
    await kube.apply(object);
    expect(lines().map((line) => line.split('?')[0])).toEqual([`POST ${path}`, `GET ${path}/a`, `POST ${path}`]);
  });

  test('a name is escaped, and `in` does not change the client that it is called on', async () => {
    const { kube, lines } = await cluster();
    await kube.in('other').get('Role', 'system:a/b?');
    await kube.get('Pod', 'a');
    expect(lines()).toEqual([
      'GET /apis/rbac.authorization.k8s.io/v1/namespaces/other/roles/system%3Aa%2Fb%3F',
      'GET /api/v1/namespaces/shop/pods/a',
    ]);
  });
});

describe('discovery', () => {
  test('lists each resource once, in its first version, and skips those without a kind', async () => {
    const found = await discover((await cluster()).api);
    expect(found.map(({ apiVersion, plural, namespaced }) => [apiVersion, plural, namespaced])).toEqual([
      ['v1', 'services', true],
      ['gateway.networking.k8s.io/v1', 'gateways', true],
      ['gateway.networking.k8s.io/v1', 'gatewayclasses', false],
      ['networking.istio.io/v1', 'gateways', true],
      ['networking.istio.io/v1beta1', 'sidecars', true],
      ['serving.knative.dev/v1', 'services', true],
    ]);
  });

  test('a missing kind is not sent to another group, and is found once it is installed', async () => {
    const installed = groups.slice(0, 1);
    const { kube, calls } = await cluster(undefined, installed);
    const create = () => kube.create(object('networking.istio.io/v1', 'Gateway'));
    await expect(create()).rejects.toMatchObject({
      code: 404,
      message: 'the cluster has no kind "Gateway.networking.istio.io"',
    });
    installed.push(groups[1]);
    await create();
    expect(calls).toMatchObject([{ url: expect.stringContaining('/networking.istio.io/') }]);
  });
});

test('get and remove accept a missing object, but no other error', async () => {
  const { kube } = await cluster(({ url }) => (url.endsWith('/absent') ? [404, {}] : [403, { message: 'forbidden' }]));
  for (const method of ['get', 'remove']) {
    expect(await kube[method]('Pod', 'absent')).toBeUndefined();
    await expect(kube[method]('Pod', 'a')).rejects.toMatchObject({ code: 403, message: 'forbidden' });
  }
  await expect(kube.patch('Pod', 'absent', {})).rejects.toMatchObject({ code: 404 });
});

test('list sends the labels, and gives each item its apiVersion and kind', async () => {
  const { kube, calls } = await cluster(() => [200, { items: [{ metadata: { name: 'a' } }] }]);
  const listed = await kube.list('Gateway.networking.istio.io', { 'example.com/app': 'web', tier: '' });
  expect(listed).toEqual([object('networking.istio.io/v1', 'Gateway')]);
  expect(new URLSearchParams(calls[0].url.split('?')[1]).get('labelSelector')).toBe('example.com/app=web,tier=');
});

test('fields that the client does not know are kept in both directions', async () => {
  const spec = { fromTheFuture: { default: 1 }, ingress: [{ from: [] }], at: '2026-01-01T00:00:00Z' };
  const policy = { ...object('networking.k8s.io/v1', 'NetworkPolicy'), spec };
  const { kube, calls } = await cluster(({ body }) => [200, body ?? policy]);
  expect([await kube.create(policy), await kube.get('NetworkPolicy', 'a')]).toEqual([policy, policy]);
  await kube.apply(policy);
  expect(calls.at(-1).body.spec).toEqual(spec);
});

const pod = object('v1', 'Pod');
const pods = '/api/v1/namespaces/shop/pods';
const asKubectl = 'fieldManager=kubectl-client-side-apply';
const older = { apiVersion: 'networking.istio.io/v1beta1' };
test.each([
  ['create', [pod], `POST ${pods}?fieldValidation=Strict`, 'json', pod],
  ['create', [pod, { dryRun: true }], `POST ${pods}?fieldValidation=Strict&dryRun=All`, 'json', pod],
  ['apply', [pod], `PUT ${pods}/a?${asKubectl}&fieldValidation=Strict`, 'json', pod],
  ['apply', [pod, { strict: false }], `PUT ${pods}/a?${asKubectl}&fieldValidation=Ignore`, 'json', pod],
  ['patch', ['Pod', 'a', { a: null }], `PATCH ${pods}/a`, 'merge-patch+json', { a: null }],
  ['patch', ['Pod', 'a', []], `PATCH ${pods}/a`, 'json-patch+json', []],
  [
    'dryRunPatch',
    ['Pod', 'a', {}, { strategic: true }],
    `PATCH ${pods}/a?dryRun=All`,
    'strategic-merge-patch+json',
    {},
  ],
  [
    'dryRunPatch',
    ['Gateway.networking.istio.io', 'a', older],
    'PATCH /apis/networking.istio.io/v1beta1/namespaces/shop/gateways/a?dryRun=All',
    'merge-patch+json',
    older,
  ],
  ['remove', ['Pod', 'a'], `DELETE ${pods}/a`, 'json', { gracePeriodSeconds: 0, propagationPolicy: 'Background' }],
])('%s with %j sends the right request', async (method, args, line, type, body) => {
  const { kube, calls } = await cluster();
  await kube[method](...args);
  expect(calls.at(-1)).toMatchObject({ line, body, headers: { 'content-type': `application/${type}` } });
});

describe('apply', () => {
  const lastApplied = 'kubectl.kubernetes.io/last-applied-configuration';
  async function metadataSentFor(object, answer = missing) {
    const { kube, calls } = await cluster(answer);
    const before = structuredClone(object);
    await kube.apply(object);
    expect(object).toEqual(before);
    return calls.at(-1).body.metadata;
  }

  test.each([
    [
      { ...object('v1', 'ConfigMap'), data: { b: '1', a: '2', B: '3' } },
      '{"apiVersion":"v1","data":{"B":"3","a":"2","b":"1"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"a","namespace":"shop"}}',
    ],
    [
      object('v1', 'Secret', { namespace: 'other', annotations: { note: 'x' } }),
      '{"apiVersion":"v1","kind":"Secret","metadata":{"annotations":{"note":"x"},"name":"a","namespace":"other"}}',
    ],
    [object('v1', 'Namespace'), '{"apiVersion":"v1","kind":"Namespace","metadata":{"annotations":{},"name":"a"}}'],
  ])('writes the last-applied annotation of a $kind as kubectl does', async (object, text) => {
    const { annotations } = await metadataSentFor(object);
    expect(annotations).toEqual({ ...object.metadata.annotations, [lastApplied]: `${text}\n` });
  });

  test('escapes &, < and > in that annotation as kubectl does', async () => {
    const { annotations } = await metadataSentFor({ ...object('v1', 'ConfigMap'), data: { run: 'a && b <c >d' } });
    expect(annotations[lastApplied]).toContain(String.raw`"a \u0026\u0026 b \u003cc \u003ed"`);
  });

  test.each([
    ['serving.knative.dev/v1', '7'],
    ['v1', undefined],
  ])('replaces a %s Service with the resourceVersion %s', async (apiVersion, version) => {
    const live = () => [200, { metadata: { resourceVersion: '7' } }];
    expect((await metadataSentFor(object(apiVersion, 'Service'), live)).resourceVersion).toBe(version);
  });
});
