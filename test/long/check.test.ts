import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { resolveTarget } from '../../src/api/target.ts';
import { cli, must, onCluster, share, start, type } from '../support/cluster.ts';
import { planFor, scenarios } from '../support/drills.ts';
import { asPipeline, solveBesidePipeline } from '../support/staging.ts';

const cases = scenarios.flatMap(({ id, checkCause }) => (checkCause ? [[id, checkCause]] : []));

async function check(...args) {
  const { stdout, exitCode, all } = await cli(['check', ...args, '--json']);
  const report = JSON.parse(stdout);
  expect(exitCode, all).toBe({ pass: 0, fail: 1, unknown: 3 }[report.status]);
  return report.services;
}

onCluster('check, with only the documented permissions', () => {
  test.each(share(cases))('in %s it reports the cause %s, and passes after the fix', async (id, cause) => {
    const status = await start(id);
    const needsSockets = /hidden|bind/.test(cause);
    const flags = await asPipeline(status, 'check', ...(needsSockets ? ['deep'] : []));
    const target = `${status.namespace}/${resolveTarget(planFor(id).app).service}`;
    // These apps fail on their pages, while the path of their readiness probe answers.
    const extra = needsSockets ? ['--deep'] : cause === 'bad-response' ? ['--path', '/'] : [];
    const [broken] = await check(target, ...flags, ...extra);
    expect(broken.cause, broken.message).toBe(cause);
    expect(broken.hops.filter((hop) => hop.broken)).toHaveLength(1);
    await solveBesidePipeline({ bindingsMayRepair: id === 'rbac-wrong-namespace' });
    const [fixed] = await check(target, ...flags);
    expect(fixed.status, fixed.message).toBe('pass');
  });

  describe('in a restricted namespace', () => {
    let flags;
    beforeAll(async () => {
      flags = await asPipeline(await start('label-typo'), 'check');
      const address = await type("kubectl get pods -l app=catalog -o jsonpath='{.items[0].status.podIP}'");
      const service = (name, spec) => ({ apiVersion: 'v1', kind: 'Service', metadata: { name }, spec });
      const [selector, http] = [{ app: 'catalog' }, { name: 'http', port: 8000 }];
      const items = [
        service('two-ports', { selector, ports: [http, { name: 'admin', port: 81, targetPort: 9 }] }),
        service('headless', { selector, clusterIP: 'None', ports: [http] }),
        service('external', { type: 'ExternalName', externalName: 'headless.shop.svc.cluster.local', ports: [http] }),
        service('portless', { type: 'ExternalName', externalName: 'headless.shop.svc.cluster.local' }),
        service('by-hand', { ports: [http] }),
        service('empty', { ports: [http] }),
        {
          apiVersion: 'discovery.k8s.io/v1',
          kind: 'EndpointSlice',
          metadata: { name: 'by-hand', labels: { 'kubernetes.io/service-name': 'by-hand' } },
          addressType: 'IPv4',
          ports: [http],
          endpoints: [{ addresses: [address] }],
        },
      ];
      await must('kubectl -- apply -f -', { input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });
      await type('kubectl label namespace shop pod-security.kubernetes.io/enforce=restricted');
    });

    // A probe pod that is left over could be selected by a Service in the next test.
    afterEach(async () => {
      const leftOver = () => type('kubectl get jobs,pods -l faultdrill/run -o name');
      await vi.waitFor(async () => expect(await leftOver()).toBe(''), { timeout: 20_000 });
    });

    test('check judges every type of Service, and skips one without ports', async () => {
      const services = await check('shop', '--path', '/healthz', ...flags);
      expect(Object.fromEntries(services.map(({ name, status, cause }) => [name, cause ?? status]))).toEqual({
        catalog: 'no-endpoints',
        storefront: 'pass',
        'two-ports': 'port-mismatch',
        headless: 'pass',
        external: 'pass',
        portless: 'skipped',
        'by-hand': 'pass',
        empty: 'no-endpoints',
        // The drill's spare Services are aliases for names that do not exist.
        ...Object.fromEntries(['image-scanner', 'redis', 'smtp', 'statsd'].map((name) => [name, 'dns'])),
      });
    });

    test('a probe pod that has the labels of another pod gets no traffic', async () => {
      const watching = cli(
        'kubectl -- get endpointslices -l kubernetes.io/service-name=headless --watch -o jsonpath={.endpoints[*].conditions.ready}{"\\n"}',
      );
      const [{ status }] = await check('shop/headless', '--from', 'shop/app=catalog', ...flags);
      watching.kill();
      const seen = (await watching).stdout
        .split('\n')
        .map((line) => line.split(' ').filter((ready) => ready === 'true').length);
      expect([status, Math.max(...seen)]).toEqual(['pass', 2]);
    });

    test('JUnit has a failure for a wrong status', async () => {
      const { stdout, exitCode } = await cli([
        'check',
        'shop/headless',
        '--expect-status',
        '418',
        '--format',
        'junit',
        ...flags,
      ]);
      expect([exitCode, stdout]).toEqual([1, expect.stringContaining('<failure type="bad-response"')]);
    });

    test('refs reads a cluster', async () => {
      const { kubeconfig } = JSON.parse(await must('status --json'));
      const { refs } = JSON.parse(await must(`refs catalog --port http --json --kubeconfig ${kubeconfig}`));
      expect(refs.map(({ name }) => name).sort()).toEqual(['catalog', 'headless', 'two-ports']);
    });
  });
});
