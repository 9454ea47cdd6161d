import { readFileSync } from 'node:fs';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { cli, must, onCluster, share, start, type, untilPrinted } from '../support/cluster.ts';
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
  const leftovers = () => type('kubectl get all,serviceaccounts,roles,rolebindings -l faultdrill/run -o name');
  const endpointPorts =
    "kubectl get endpointslices -l kubernetes.io/service-name=catalog -o jsonpath='{.items[*].ports[*].port}'";
  const setTarget = (to, manager) =>
    `kubectl patch service catalog --field-manager ${manager} --type json -p '[{"op":"replace","path":"/spec/ports/0/targetPort","value":${JSON.stringify(to)}}]'`;

  beforeAll(async () => {
    flags = await asPipeline(await start('label-typo'), 'check', 'blindspot', 'in-place');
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

  test('on a shadow Service, only check fails, and the command exits 1 if the gate misses the fault', async () => {
    const { exitCode, stdout, all } = await blindspot('--gate', 'true');
    const { broken, conclusion, report } = JSON.parse(stdout);
    expect(exitCode, all).toBe(1);
    expect(
      Object.entries(broken)
        .filter(([, { status }]) => status !== 'pass')
        .map(([name]) => name),
    ).toEqual(['check']);
    expect(conclusion).toContain('reaches the shadow Service only if');
    expect(readFileSync(report, 'utf8')).toContain('faultdrill check shop/catalog');
    expect([await service(), await leftovers()]).toEqual([original, '']);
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
