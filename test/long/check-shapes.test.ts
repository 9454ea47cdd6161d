import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { onCluster, type } from '../support/cluster.ts';
import { object, service, stagingCluster } from '../support/namespaces.ts';

const probing = (path, port = 8080) => ({
  readinessProbe: { httpGet: { path, port }, periodSeconds: 1, timeoutSeconds: 5 },
});
const declaring = (ports) => ({
  ports: Object.entries(ports).map(([name, containerPort]) => ({ name, containerPort })),
});
const settings = (text) => ({ annotations: { 'faultdrill/check': text } });
const ingress = (name, backend = name) => {
  const paths = [{ path: '/', pathType: 'Prefix', backend: { service: { name: backend, port: { number: 80 } } } }];
  return object('Ingress networking.k8s.io/v1', name, {
    spec: { ingressClassName: 'other', rules: [{ host: 'shop.test', http: { paths } }] },
  });
};

/** One pod has a server of each of these kinds, and each has a Service whose port's name gives no hint. */
function manyServers(pod, kinds) {
  const servers = Object.fromEntries(kinds.map((kind, index) => [9000 + index, kind]));
  const to = (kind, fields = {}) => ({ name: 'api', port: 3000, targetPort: 9000 + kinds.indexOf(kind), ...fields });
  return { to, objects: [pod('many', servers), ...kinds.map((kind) => service(kind, 'many', to(kind)))] };
}

onCluster("check, in namespaces like a user's", () => {
  let cluster;
  beforeAll(async () => {
    cluster = await stagingCluster();
  });

  test('with no configuration it passes a healthy namespace', async () => {
    const { pod, deployment, deploy, check, pair } = cluster;
    const kinds = [
      'http',
      'slow',
      'https',
      'mtls',
      'tls',
      'h2c',
      'grpc',
      'grpc-bare',
      'grpcs',
      'banner',
      'silent',
      'needs-key',
    ];
    const { to, objects } = manyServers(pod, kinds);
    const udp = { name: 'statsd', port: 8125, protocol: 'UDP' };
    await deploy('healthy', [
      ...objects.filter(({ metadata }) => metadata.name !== 'needs-key'),
      service('needs-key', 'many', to('needs-key'), {}, settings('headers: {X-Key: a}\nbody: ^hello')),
      service('with-certificate', 'many', to('mtls'), {}, settings('clientCertificate: client')),
      object('Secret', 'client', { stringData: { 'tls.crt': pair.cert, 'tls.key': pair.key } }),
      service('left-out', 'none', {}, {}, settings('skip: it is being moved')),
      service('udp', 'many', udp),
      service('mixed', 'many', [udp, to('http')]),
      service('no-ports', 'many', [], { clusterIP: 'None' }),
      service('remapped', 'many', to('http'), { clusterIP: 'None' }),
      service('alias', undefined, [], { type: 'ExternalName', externalName: 'http.healthy.svc.cluster.local' }),
      service('outer', 'many', to('http', { port: 80 }), { type: 'LoadBalancer' }),
      ingress('outer'),
      deployment('idle', 0, {}),
      service('idle', 'idle', {}),
      pod('stuck-1', {}, probing('/healthz')),
      {
        ...pod('seed', { 8080: 'root-500' }, { ...probing('/healthz'), ...declaring({ http: 8080 }) }),
        metadata: { name: 'seed', labels: { app: 'stuck' } },
      },
      service('seed', 'stuck', { port: 8080 }, { clusterIP: 'None', publishNotReadyAddresses: true }),
    ]);
    const { exitCode, results, by, all } = await check('healthy');
    const skipped = ['alias', 'idle', 'left-out', 'no-ports', 'udp'];
    expect(
      Object.entries(results).filter(([, result]) => result !== 'pass'),
      all,
    ).toEqual(skipped.map((name) => [name, 'skipped']));
    expect(exitCode).toBe(0);
    expect(['h2c', 'grpcs', 'mtls', 'with-certificate', 'banner'].map((name) => by[name].asked[0].protocol)).toEqual([
      'h2c',
      'grpcs',
      'tls',
      'https',
      'tcp',
    ]);
    expect([by.remapped.warnings, by.seed.warnings]).toEqual([
      [expect.stringContaining('does not map')],
      [expect.stringContaining('HTTP 500')],
    ]);
    expect(by.outer.notTried).toEqual([expect.stringContaining('LoadBalancer'), expect.stringContaining('Ingress')]);
    expect(by.outer.hops.find(({ name }) => name === 'node-port').status).toBe('pass');

    // What is skipped in a sweep is judged when it is named.
    const named = await check('healthy/idle', 'healthy/udp', 'healthy/no-ports:9000', 'healthy/remapped');
    expect(named.results).toEqual({
      idle: 'no-endpoints',
      udp: 'unknown',
      'no-ports': 'pass',
      remapped: 'port-mismatch',
    });
    const config = join(scratch({ 'check.yaml': 'services:\n  slow: { protocol: http, timeout: 1 }' }), 'check.yaml');
    const some = await check('-A', '--exclude', 'kube-system,default,shop,faultdrill-*,healthy/g*', '--config', config);
    expect([some.by.slow.message, some.results.grpc]).toEqual([expect.stringContaining('no answer in 1 s'), undefined]);
    expect((await check('healthy/udp', '--allow-unknown')).exitCode).toBe(0);
  });

  test('it fails each outage with the right cause', async () => {
    const { pod, container, deploy, check } = cluster;
    const { to, objects } = manyServers(pod, ['http-503', 'grpc-sick', 'reset', 'close', 'silent', 'http']);
    const withMetrics = { ...probing('/healthz'), ...declaring({ metrics: 9102, http: 8080, admin: 9103 }) };
    const web = { name: 'http', targetPort: 8080 };
    const gateways = ['HTTPRoute httproutes', 'Gateway gateways'].map((each) => {
      const [kind, plural] = each.split(' ');
      const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
      const spec = {
        group: 'gateway.networking.k8s.io',
        scope: 'Namespaced',
        names: { kind, plural },
        versions: [{ name: 'v1', served: true, storage: true, schema }],
      };
      const annotations = { 'api-approved.kubernetes.io': 'unapproved, for a test' };
      return object(
        'CustomResourceDefinition apiextensions.k8s.io/v1',
        `${plural}.${spec.group}`,
        { spec },
        { annotations },
      );
    });
    await deploy('broken', [
      ...[...objects, ...gateways],
      service('hang', 'many', to('silent', { name: 'http' })),
      service('not-tls', 'many', to('http', { name: 'https', port: 443 })),
      pod('web-0', { 8080: 'http', 9102: 'metrics' }, withMetrics),
      service('closed', 'web', { ...web, targetPort: 8000 }),
      service('wrong-one', 'web', { ...web, targetPort: 9102 }),
      service('node-port', 'web', { ...web, nodePort: 31080 }, { type: 'NodePort' }),
      ...['edge', 'gateway'].map((name) => service(name, 'web', web)),
      ...[ingress('edge'), ingress('dangling', 'gone')],
      pod('odd-0', { 8080: 'http' }, probing('/healthz')),
      pod('odd-1', { 8080: 'root-500' }, probing('/healthz')),
      service('odd', 'odd', web),
      pod(
        'stuck',
        {},
        {},
        {
          initContainers: [
            container(
              {},
              { name: 'migrate', readinessProbe: undefined, command: ['/nodejs/bin/node', '-e', 'throw 1'] },
            ),
          ],
        },
      ),
      service('stuck', 'stuck', web),
      service('controller', 'many', to('http-503', { name: 'tcp', port: 80 })),
    ]);
    const address = await type("kubectl -n broken get service controller -o jsonpath='{.spec.clusterIP}'");
    const gatewayApi = 'gateway.networking.k8s.io/v1';
    const routes = [
      object(`Gateway ${gatewayApi}`, 'edge', {
        spec: { listeners: [{ name: 'web', port: 80, protocol: 'HTTP' }] },
        status: { addresses: [{ value: address }] },
      }),
      object(`HTTPRoute ${gatewayApi}`, 'web', {
        spec: { parentRefs: [{ name: 'edge' }], rules: [{ backendRefs: [{ name: 'gateway', port: 80 }] }] },
      }),
    ];
    await type(`echo '${routes.map((each) => JSON.stringify(each)).join('')}' | kubectl -n broken create -f -
      kubectl -n broken patch ingress edge --subresource status --type merge -p '{"status":{"loadBalancer":{"ingress":[{"ip":"${address}"}]}}}'
      faultdrill node -- iptables -t raw -I PREROUTING -p tcp --dport 31080 -j DROP`);
    const { exitCode, results, by, all } = await check('broken', '--timeout', '3').finally(() =>
      type('faultdrill node -- iptables -t raw -D PREROUTING -p tcp --dport 31080 -j DROP'),
    );
    const each = (names, cause) => Object.fromEntries(names.split(' ').map((name) => [name, cause]));
    expect(results, all).toEqual({
      ...each('http-503 grpc-sick reset close hang', 'bad-response'),
      ...each('silent http controller', 'pass'),
      ...each('closed wrong-one', 'port-mismatch'),
      ...each('node-port edge gateway', 'route'),
      ...{ 'not-tls': 'protocol-mismatch', odd: 'partial', stuck: 'not-ready', gone: 'no-service' },
    });
    expect(exitCode).toBe(1);
    expect(['node-port', 'edge', 'gateway'].map((name) => by[name].hops.find(({ broken }) => broken).name)).toEqual([
      'node-port',
      'ingress',
      'gateway',
    ]);
    for (const name of ['closed', 'wrong-one']) expect(by[name].fix).toContain('"value":"http"');
    expect([by.stuck.message, by.odd.message]).toEqual([
      expect.stringContaining('Init container migrate'),
      expect.stringContaining('odd-1'),
    ]);
  });

  test('pods that leave during a rollout are no failure', async () => {
    const { deployment, deploy, check } = cluster;
    await deploy('rolling', [deployment('web', 3, { 8080: 'http' }), service('web', 'web', { targetPort: 8080 })]);
    for (const _round of [1, 2, 3]) {
      await type('kubectl -n rolling rollout restart deployment/web');
      const { results, all } = await check('rolling');
      expect(results, all).toEqual({ web: 'pass' });
    }
  });

  test('the probe fits a quota, a LimitRange, a range of user ids and a taint', async () => {
    const { pod, deploy, check } = cluster;
    const admission = 'admissionregistration.k8s.io/v1';
    const resourceRules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }];
    const validations = [
      {
        expression: 'object.spec.containers.all(c, c.securityContext.runAsUser >= 100000)',
        message: 'runAsUser is out of range',
      },
    ];
    const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': 'strict' } };
    const resources = { limits: { cpu: '200m', memory: '100Mi' } };
    await deploy('strict', [
      object(`ValidatingAdmissionPolicy ${admission}`, 'users', {
        spec: { matchConstraints: { resourceRules, namespaceSelector }, validations },
      }),
      object(`ValidatingAdmissionPolicyBinding ${admission}`, 'users', {
        spec: { policyName: 'users', validationActions: ['Deny'] },
      }),
      pod('web', { 8080: 'http' }, { resources, securityContext: { runAsUser: 100_001 } }),
      service('web', 'web', { targetPort: 8080 }),
      object('ResourceQuota', 'quota', { spec: { hard: { 'limits.cpu': '500m' } } }),
      object('LimitRange', 'range', {
        spec: { limits: [{ type: 'Container', max: { memory: '100Mi' }, maxLimitRequestRatio: { cpu: '2' } }] },
      }),
    ]);
    await type('kubectl taint node --all dedicated=staging:NoSchedule');
    const { results, all } = await check('strict').finally(() => type('kubectl taint node --all dedicated-'));
    expect(results, all).toEqual({ web: 'pass' });
  });
});
