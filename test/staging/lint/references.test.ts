import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lint } from '../../../src/staging/lint/lint.ts';
import { Field } from '../../../src/staging/lint/model/field.ts';
import { manifestsIn } from '../../../src/staging/lint/model/manifest.ts';

const found = (objects) => lint(manifestsIn(new Field(objects))).map(({ rule, kind }) => `${kind} ${rule}`);

const object = (type, name, fields = {}, metadata = {}) => {
  const [kind, apiVersion = 'v1'] = type.split(' ');
  return { apiVersion, kind, metadata: { name, namespace: 'shop', ...metadata }, ...fields };
};
const matchLabels = { app: 'web' };
const web = ({ container = {}, pod = {}, spec = {}, kind = 'Deployment apps/v1' } = {}) => {
  const containers = [{ name: 'web', image: 'web', ports: [{ name: 'http', containerPort: 8080 }], ...container }];
  const template = { metadata: { labels: matchLabels }, spec: { containers, ...pod } };
  return object(kind, 'web', { spec: { selector: { matchLabels }, template, ...spec } });
};
const ports = [{ name: 'http', port: 80, targetPort: 'http' }];
const service = (spec = {}, name = 'web') =>
  object('Service', name, { spec: { selector: matchLabels, ports, ...spec } }, { labels: matchLabels });
const api = object('Service', 'api', { spec: { ports: [{ port: 80, targetPort: 9000 }] } });
const settings = object('ConfigMap', 'settings', { data: { 'app.conf': '' } });
const env = (...pairs) => web({ container: { env: pairs.map(([name, value]) => ({ name, value })) } });
const mounting = (volume, mount = {}) =>
  web({
    pod: { volumes: [{ name: 'data', ...volume }] },
    container: { volumeMounts: [{ name: 'data', mountPath: '/d', ...mount }] },
  });
const gatewayApi = 'gateway.networking.k8s.io/v1';
const gateway = (listener = {}, metadata = {}) =>
  object(`Gateway ${gatewayApi}`, 'edge', { spec: { listeners: [{ name: 'web', port: 80, ...listener }] } }, metadata);
const route = (parent, spec = {}) =>
  object(`HTTPRoute ${gatewayApi}`, 'web', { spec: { parentRefs: [{ name: 'edge', ...parent }], ...spec } });
const policy = (spec) => object('NetworkPolicy networking.k8s.io/v1', 'allow', { spec: { podSelector: {}, ...spec } });
const istio = 'networking.istio.io/v1';

/** Each case has a function that makes the objects, a right value for it, a wrong one, and the finding. */
const cases = [
  [
    "a volume's ConfigMap",
    (name) => [mounting({ configMap: { name } }), settings],
    'settings',
    'setings',
    'Deployment missing-object',
  ],
  [
    "a release's prefix",
    (name) => [mounting({ configMap: { name } }), settings],
    'settings',
    'shop-settings',
    'Deployment missing-object',
  ],
  [
    'a Secret in place of a ConfigMap',
    (key) => [mounting({ [key]: { name: 'settings' } }), settings],
    'configMap',
    'secret',
    'Deployment missing-object',
  ],
  [
    "a volume's item",
    (key) => [mounting({ configMap: { name: 'settings', items: [{ key }] } }), settings],
    'app.conf',
    'web.conf',
    'Deployment missing-key',
  ],
  [
    'a subPath',
    (subPath) => [mounting({ configMap: { name: 'settings' } }, { subPath }), settings],
    'app.conf',
    'web.conf',
    'Deployment missing-key',
  ],
  ['a mount', (name) => [mounting({ emptyDir: {} }, { name })], 'data', 'cache', 'Deployment missing-part'],
  [
    'a claim',
    (claimName) => [mounting({ persistentVolumeClaim: { claimName } }), object('PersistentVolumeClaim', 'uploads')],
    'uploads',
    'upload',
    'Deployment missing-object',
  ],
  [
    "a ServiceAccount's namespace",
    (namespace) => [web({ pod: { serviceAccountName: 'web' } }), object('ServiceAccount', 'web', {}, { namespace })],
    'shop',
    'default',
    'Deployment missing-object',
  ],
  [
    "a StatefulSet's Service",
    (serviceName) => [
      web({ kind: 'StatefulSet apps/v1', spec: { serviceName } }),
      service({ clusterIP: 'None' }, 'peers'),
    ],
    'peers',
    'web',
    'StatefulSet missing-object',
  ],
  [
    "an autoscaler's target",
    (name) => [web(), object('ScaledObject keda.sh/v1alpha1', 's', { spec: { scaleTargetRef: { name } } })],
    'web',
    'wbe',
    'ScaledObject missing-object',
  ],
  [
    "a budget's selector",
    (app) => [web(), object('PodDisruptionBudget policy/v1', 'web', { spec: { selector: { matchLabels: { app } } } })],
    'web',
    'front',
    'PodDisruptionBudget selector-no-match',
  ],
  [
    "a webhook's port",
    (port) => [
      api,
      object('ValidatingWebhookConfiguration', 'v', {
        webhooks: [{ clientConfig: { service: { name: 'api', namespace: 'shop', port } } }],
      }),
    ],
    80,
    undefined,
    'ValidatingWebhookConfiguration missing-port',
  ],
  [
    "a policy's peer",
    (app) => [web(), policy({ ingress: [{ from: [{ podSelector: { matchLabels: { app } } }] }] })],
    'web',
    'webb',
    'NetworkPolicy selector-no-match',
  ],
  [
    "a peer's namespace",
    (key) => [
      object('Namespace', 'edge', {}, { namespace: undefined }),
      policy({ ingress: [{ from: [{ namespaceSelector: { matchLabels: { [key]: 'edge' } } }] }] }),
    ],
    'kubernetes.io/metadata.name',
    'name',
    'NetworkPolicy selector-no-match',
  ],
  [
    "a TLS Secret's keys",
    (key) => [
      object('Secret', 'tls', { data: { 'tls.crt': '', [key]: '' } }),
      object('Ingress', 'web', { spec: { tls: [{ secretName: 'tls' }] } }),
    ],
    'tls.key',
    'key.pem',
    'Ingress missing-key',
  ],
  [
    'a URL',
    (url) => [env(['API', url]), api],
    'http://api/v1',
    'http://user:secret@api.shop:9000/v1',
    'Deployment missing-port',
  ],
  [
    "a URL's namespace",
    (url) => [env(['API', url]), api],
    'api.shop.svc:80',
    'api.default.svc:80',
    'Deployment missing-object',
  ],
  [
    'a host and a port',
    (port) => [env(['API_HOST', 'api'], ['API_PORT', port]), api],
    '80',
    '9000',
    'Deployment missing-port',
  ],
  [
    'a URL in a ConfigMap',
    (API) => [object('ConfigMap', 'c', { data: { API } }), api],
    'http://api:80',
    'http://api:81',
    'ConfigMap missing-port',
  ],
  [
    "a route's namespace",
    (from) => [
      gateway({ allowedRoutes: { namespaces: { from } } }, { namespace: 'edge' }),
      route({ namespace: 'edge' }),
    ],
    'All',
    'Same',
    'HTTPRoute route-not-accepted',
  ],
  [
    "a route's host",
    (host) => [gateway({ hostname: '*.shop.test' }), route({}, { hostnames: [host] })],
    'www.shop.test',
    'shop.test',
    'HTTPRoute route-not-accepted',
  ],
  [
    "a monitor's selector",
    (app) => [
      web(),
      service(),
      object('ServiceMonitor monitoring.coreos.com/v1', 'web', { spec: { selector: { matchLabels: { app } } } }),
    ],
    'web',
    'front',
    'ServiceMonitor selector-no-match',
  ],
  [
    "a PodMonitor's port",
    (port) => [
      web(),
      object('PodMonitor monitoring.coreos.com/v1', 'm', {
        spec: { selector: { matchLabels }, podMetricsEndpoints: [{ port }] },
      }),
    ],
    'http',
    'metrics',
    'PodMonitor missing-port',
  ],
  [
    'an Istio subset',
    (subset) => [
      api,
      object(`DestinationRule ${istio}`, 'api', {
        spec: { host: 'api.shop.svc.cluster.local', subsets: [{ name: 'v1' }] },
      }),
      object(`VirtualService ${istio}`, 'api', {
        spec: { http: [{ route: [{ destination: { host: 'api', subset } }] }] },
      }),
    ],
    'v1',
    'v2',
    'VirtualService ingress-backend',
  ],
  [
    "a Rollout's Service",
    (activeService) => [
      web({ kind: 'Rollout argoproj.io/v1alpha1', spec: { strategy: { blueGreen: { activeService } } } }),
      service({}, 'web-active'),
    ],
    'web-active',
    'web-actve',
    'Rollout missing-object',
  ],
  [
    'a port with no name',
    (name) => [web(), service({ ports: [...ports, { name, port: 81, targetPort: 'http' }] })],
    'other',
    undefined,
    'Service invalid-ports',
  ],
  [
    'a port twice',
    (port) => [web(), service({ ports: [...ports, { name: 'other', port, targetPort: 'http' }] })],
    81,
    80,
    'Service invalid-ports',
  ],
  [
    'a nodePort',
    (type) => [web(), service({ type, ports: [{ ...ports[0], nodePort: 30080 }] })],
    'NodePort',
    undefined,
    'Service invalid-ports',
  ],
  [
    "a container port's name",
    (name) => [web({ container: { ports: [{ name, containerPort: 80 }] } })],
    'http-metrics',
    'http-metrics-port',
    'Deployment invalid-ports',
  ],
];

test.each(cases)('%s is followed', (_what, make, right, wrong, finding) => {
  expect([found(make(right)), found(make(wrong))]).toEqual([[], [finding]]);
});

test.each([
  ['a ConfigMap that is in other files', [mounting({ configMap: { name: 'theirs' } }), settings]],
  [
    'a Secret with the name of a ConfigMap that is used too',
    [
      web({ container: { envFrom: [{ configMapRef: { name: 'settings' } }, { secretRef: { name: 'settings' } }] } }),
      settings,
    ],
  ],
  [
    'an optional key',
    [mounting({ configMap: { name: 'settings', optional: true, items: [{ key: 'extra' }] } }), settings],
  ],
  [
    'a Secret that a Job fills in',
    [mounting({ secret: { secretName: 'token', items: [{ key: 'token' }] } }), object('Secret', 'token')],
  ],
  [
    'a Secret that a Certificate makes',
    [
      mounting({ secret: { secretName: 'web-tls' } }),
      object('Secret', 'web'),
      object('Certificate cert-manager.io/v1', 'c', { spec: { secretName: 'web-tls' } }),
    ],
  ],
  [
    'an image, and a host outside the cluster',
    [env(['IMAGE', 'api:16'], ['URL', 'https://api.com'], ['DOCS', 'https://api.example.org:9000']), api],
  ],
  ['any port of a headless Service', [env(['PEER', 'api:9000']), { ...api, spec: { ...api.spec, clusterIP: 'None' } }]],
  [
    'a peer that is another app',
    [web(), policy({ ingress: [{ from: [{ podSelector: { matchLabels: { app: 'prometheus' } } }] }] })],
  ],
])('%s is no finding', (_what, objects) => expect(found(objects)).toEqual([]));

test('no value in any field of a reference makes a rule throw', () => {
  const paths = (value, path = []) =>
    value && typeof value === 'object'
      ? Object.keys(value).flatMap((key) => [[...path, key], ...paths(value[key], [...path, key])])
      : [];
  const places = cases.flatMap(([, make, , wrong]) => paths(make(wrong)).map((path) => [make(wrong), path]));
  fc.assert(
    fc.property(fc.constantFrom(...places), fc.jsonValue({ maxDepth: 2 }), ([objects, path], value) => {
      const copy = JSON.parse(JSON.stringify(objects));
      path.slice(0, -1).reduce((within, key) => within[key], copy)[path.at(-1)] = value;
      expect(found(copy)).toBeInstanceOf(Array);
    }),
    { numRuns: 2000 },
  );
});
