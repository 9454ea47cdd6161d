import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { cli, must, onCluster, share, start, tools, type, untilPrinted } from '../support/cluster.ts';
import { asPipeline, solveBesidePipeline } from '../support/staging.ts';

onCluster('blindspot, with only the documented permissions', () => {
  const cwd = scratch();
  let flags;
  let original;
  const blindspot = (...args) => cli(['blindspot', 'shop/catalog', '--json', ...flags, ...args], { cwd });
  const service = async () => {
    const { spec, metadata } = JSON.parse(await must('kubectl -- get service catalog -o json'));
    return { spec, annotations: metadata.annotations };
  };
  const leftovers = () =>
    type('kubectl get all,ingresses,networkpolicies,serviceaccounts,roles,rolebindings -l faultdrill/run -o name');
  const endpointPorts =
    "kubectl get endpointslices -l kubernetes.io/service-name=catalog -o jsonpath='{.items[*].ports[*].port}'";
  const setTarget = (to, manager) =>
    `kubectl patch service catalog --field-manager ${manager} --type json -p '[{"op":"replace","path":"/spec/ports/0/targetPort","value":${JSON.stringify(to)}}]'`;

  beforeAll(async () => {
    flags = await asPipeline(await start('label-typo'), 'check', 'blindspot', 'matrix', 'in-place');
    await solveBesidePipeline();
    original = await service();
  });

  // A test may leave the Service with a wrong targetPort, and a failed test may leave a run unfinished.
  beforeEach(async () => {
    await must('restore');
    if ((await service()).spec.ports[0].targetPort === 'http') return;
    await type(setTarget('http', 'kubectl-patch'));
    await must(['check', 'shop/catalog', '--wait', '60', ...flags]);
  });

  test('refuses a Service that is already unhealthy', async () => {
    await type(setTarget('no-such-port', 'kubectl-patch'));
    await expect.poll(() => type(endpointPorts), { timeout: 20_000 }).toBe('');
    expect(await blindspot('--in-place', '--yes')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('already unhealthy'),
    });
  });

  test('asks before it breaks a real Service, and a dry run changes nothing', async () => {
    expect((await blindspot('--in-place')).exitCode).toBe(2);
    expect(JSON.parse((await blindspot('--in-place', '--dry-run')).stdout).plan.join()).toContain('restorer');
    expect(await leftovers()).toBe('');
  });

  /** The pipeline's account may get Services, so this gate depends on the shadow, and sends it nothing. */
  const readsTheService = 'kubectl -n "$FAULTDRILL_NAMESPACE" get service "$FAULTDRILL_SERVICE"';
  const withKubectl = () => ({ cwd, env: { PATH: `${dirname(tools().kubectl)}:${process.env.PATH}` } });

  test('on a shadow Service, a gate that misses the fault gives exit 1, and one that never touches it is inconclusive', async () => {
    const pinned = 'test "$(kubectl config get-contexts -o name)" = "$(kubectl config current-context)"';
    const args = ['blindspot', 'shop/catalog', '--json', ...flags, '--path', '/healthz'];
    const { exitCode, stdout, all } = await cli([...args, '--gate', readsTheService, '--gate', pinned], withKubectl());
    const { broken, faults, report } = JSON.parse(stdout);
    expect([exitCode, faults[0].gates.map(({ noticed }) => noticed)], all).toEqual([1, [false, null]]);
    expect(Object.keys(broken).filter((name) => broken[name].status !== 'pass')).toEqual([
      'portForwardService',
      'check',
    ]);
    expect(readFileSync(report, 'utf8')).toMatch(/faultdrill check shop\/catalog .*--path \/healthz/);
    expect([await service(), await leftovers()]).toEqual([original, '']);
  });

  test('the matrix shows which signal and which gate notices each fault', async () => {
    // This is for the gate's own kubectl.
    await type(`
      kubectl create role gate --verb get --resource pods
      kubectl create rolebinding gate --role gate --serviceaccount default:ci`);
    onTestFinished(() => type('kubectl delete role,rolebinding gate'));
    const forwards = `out=$(mktemp); kubectl -n shop port-forward "svc/$FAULTDRILL_SERVICE" :80 >$out & trap 'kill $!' EXIT
      until port=$(grep -om1 '127.0.0.1:[0-9]*' $out); do kill -0 $! || exit 1; sleep 0.1; done
      curl -f -m 3 --noproxy '*' "http://$port/healthz"`;
    const expected = {
      'wrong-port': 'portForwardService check',
      'selector-typo': 'endpoints portForwardService check',
      'one-bad-replica': 'check',
      'loopback-bind': 'check',
      hang: 'portForward portForwardService check',
      503: 'portForward portForwardService check',
      'network-policy': 'check',
      'ingress-backend': 'check',
    };
    const ids = [...new Set(['loopback-bind', ...share(Object.keys(expected))])];
    const args = [
      'blindspot',
      'shop/catalog',
      '--json',
      ...flags,
      '--faults',
      ids.join(),
      '--timeout',
      '3',
      '--report',
      'a.html',
    ];
    const { exitCode, stdout, all } = await cli([...args, '--gate', forwards], withKubectl());
    expect(exitCode, all).toBe(1);
    const { faults, report } = JSON.parse(stdout);
    expect(faults).toHaveLength(ids.length);
    for (const { id, signals, gates } of faults) {
      expect(
        Object.keys(signals)
          .filter((name) => signals[name].status !== 'pass')
          .join(' '),
        id,
      ).toBe(expected[id]);
      // Which of the three pods kubectl takes is not fixed.
      if (id !== 'one-bad-replica') expect(gates[0].noticed, id).toBe(expected[id].includes('portForwardService'));
    }
    expect(readFileSync(report, 'utf8')).toMatch(/<\/h1>\s*<p>Your gates missed/);
    expect([await service(), await leftovers()]).toEqual([original, '']);
  });

  test('the cluster deletes a shadow and its pods after the command is killed', async () => {
    const running = blindspot('--faults', 'all');
    await expect.poll(leftovers, { timeout: 60_000 }).toContain('ingress');
    running.kill('SIGKILL');
    // This stands for the minutes until the deadlines.
    await type(
      `kubectl get jobs -l faultdrill/run -o name | xargs -n1 kubectl patch -p '{"spec":{"activeDeadlineSeconds":1,"ttlSecondsAfterFinished":0}}'`,
    );
    await expect.poll(leftovers, { timeout: 60_000 }).toBe('');
  });

  test('in place, a gate that sends real traffic notices', async () => {
    const { url } = JSON.parse(await must('status --json'));
    const { exitCode, stdout, all } = await blindspot(
      '--in-place',
      '--yes',
      '--gate',
      `test "$FAULTDRILL_SERVICE" = catalog && curl -f --noproxy '*' ${url}`,
    );
    expect([exitCode, JSON.parse(stdout).gateNoticed], all).toEqual([0, true]);
    expect([await service(), await leftovers()]).toEqual([original, '']);
  });

  const steps = [
    /Checking that/,
    /Observing the healthy Service/,
    /Starting the restorer/,
    /✓ Starting the restorer/,
    /✓ Breaking/,
    /Cleaning up/,
  ];
  test.each([steps[4], ...share(steps.toSpliced(4, 1))])(
    'killed at %s, the Service is restored by the deadline',
    async (step) => {
      const running = blindspot('--in-place', '--yes', '--ttl', '12');
      expect(await untilPrinted(running, step)).toMatch(step);
      running.kill('SIGKILL');
      const { spec, annotations } = await service();
      if (step === steps[4]) expect(spec.ports[0].targetPort).toBe(64_999);
      const { until = 0 } = JSON.parse(annotations['faultdrill/undo'] ?? '{}');
      await new Promise((resolve) => setTimeout(resolve, Math.max(0, new Date(until) - Date.now())));
      expect((await service()).spec).toEqual(original.spec);
      await must('restore');
      expect([await service(), await leftovers()]).toEqual([original, '']);
      expect(await must('restore')).toContain('Nothing is pending');
    },
  );

  test.each(
    share([
      ["someone's edit is kept", 8000, 'a-colleague', 'edited by a-colleague during the run'],
      ['a revert by a GitOps controller is reported', 'http', 'argocd-controller', 'reverted by argocd-controller'],
    ]),
  )('%s', async (_what, to, manager, message) => {
    const running = blindspot('--in-place', '--yes');
    await untilPrinted(running, /✓ Breaking/);
    await type(setTarget(to, manager));
    expect(await running).toMatchObject({ exitCode: 3, stdout: expect.stringContaining(message) });
    expect([(await service()).spec.ports[0].targetPort, await leftovers()]).toEqual([to, '']);
  });
});
