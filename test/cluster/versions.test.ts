import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { kindConfig } from '../../src/cluster/lifecycle/config.ts';
import { kubernetesVersions, minorOf, versionOf } from '../../src/cluster/versions.ts';
import { placeholderLocation, planOf } from '../../src/drill/plan/plan.ts';
import { fitsVersion, refuseOtherVersion } from '../../src/drill/plan/requirements.ts';
import { upgradedLog } from '../../src/drill/store/upgrade.ts';
import { freshCli, root, scratch } from '../support/cli.ts';
import { happened, scenario } from '../support/drills.ts';

function configOf(minor) {
  const config = kindConfig({ version: versionOf(minor), hostPort: 1, apiPort: 2 });
  const patches = config.kubeadmConfigPatches.map((text) => JSON.parse(text)).map((patch) => [patch.kind, patch]);
  return { ...config, ...Object.fromEntries(patches) };
}

test.each([
  ['1.33', 'v1alpha1', undefined],
  ['1.34', 'v1beta1', undefined],
  ['1.35', 'v1beta1', false],
])("%s gets kubeadm's v1beta3, and MutatingAdmissionPolicy %s switched on", (minor, api, failCgroupV1) => {
  const config = configOf(minor);
  expect(config.runtimeConfig).toEqual({ [`admissionregistration.k8s.io/${api}`]: 'true' });
  expect(config.ClusterConfiguration).toMatchObject({
    featureGates: { PublicKeysECDSA: true },
    scheduler: { extraArgs: { 'leader-elect': 'false' } },
  });
  expect(config.KubeletConfiguration.failCgroupV1).toBe(failCgroupV1);
});

test.each(['1.36', '1.37'])("%s gets kubeadm's v1beta4, and nothing that it has removed", (minor) => {
  const config = configOf(minor);
  expect(JSON.stringify(config)).not.toMatch(/PublicKeysECDSA|timeoutForControlPlane|featureGates|runtimeConfig/);
  expect(config.ClusterConfiguration).toMatchObject({
    encryptionAlgorithm: 'ECDSA-P256',
    scheduler: { extraArgs: [{ name: 'leader-elect', value: 'false' }] },
  });
  expect(config.KubeletConfiguration.failCgroupV1).toBe(false);
});

test('a scenario uses the API version that its cluster serves', () => {
  const served = kubernetesVersions.map(({ minor }) => {
    const { objects } = planOf(scenario('mutating-policy'), 0, { ...placeholderLocation, kubernetes: minor });
    return objects.find(({ kind }) => kind === 'MutatingAdmissionPolicy').apiVersion.split('/')[1];
  });
  expect(served).toEqual(['v1alpha1', 'v1beta1', 'v1beta1', 'v1', 'v1']);
});

test('the GitHub workflow proves every row of the table', () => {
  const { jobs } = parse(readFileSync(join(root, '.github/workflows/prove.yml'), 'utf8'));
  expect(jobs.nightly.strategy.matrix.kubernetes).toEqual(kubernetesVersions.map(({ minor }) => minor));
});

test("a server's version is read whatever its vendor adds, and gets the nearest row", () => {
  const minors = ['v1.33.1-eks-1552ad0', 'v1.40.0+k3s1\n', '1.9', 'latest'].map(minorOf);
  expect(minors).toEqual(['1.33', '1.40', '1.9', undefined]);
  expect(minors.map((minor) => versionOf(minor).minor)).toEqual(['1.33', '1.37', '1.33', '1.34']);
});

test('a range compares versions as numbers, with both ends included', () => {
  const bound = fc.option(fc.nat(120), { nil: undefined });
  const text = (number) => (number === undefined ? undefined : `1.${number}`);
  fc.assert(
    fc.property(bound, bound, fc.nat(120), (min, max, minor) => {
      const fits = fitsVersion({ kubernetes: { min: text(min), max: text(max) } }, text(minor));
      expect(fits).toBe(minor >= (min ?? 0) && minor <= (max ?? Infinity));
    }),
  );
  expect(() => refuseOtherVersion({ id: 'old', kubernetes: { max: '1.33' } }, '1.34')).toThrow('1.33 or older');
});

test('the command line refuses a version that cannot be played, before it fetches anything', async () => {
  const [cli, cwd] = [freshCli(), scratch()];
  await cli('new mine', { cwd });
  const source = readFileSync(join(cwd, 'mine/scenario.ts'), 'utf8');
  const withRange = (range) =>
    scratch({
      'mine/scenario.ts': source.replace('app: orders,', `app: orders, kubernetes: ${range},`),
      'mine/app.yaml': readFileSync(join(cwd, 'mine/app.yaml')),
    });
  const newer = withRange("{ min: '1.35' }");
  for (const [args, message] of [
    ['start label-typo --kubernetes 1.32', 'one of 1.33, 1.34, 1.35, 1.36, 1.37'],
    ['start label-typo --kubernetes 1.33 --context staging', 'Leave out --kubernetes or --context'],
    [`start mine --kubernetes v1.33 --scenarios ${newer}`, /needs Kubernetes 1.35 or newer.*`--kubernetes 1.35`/s],
    [`prove mine --kubernetes 1.33 --scenarios ${newer}`, 'needs Kubernetes 1.35 or newer'],
    [`list --scenarios ${withRange('{ min: 1.4 }')}`, "kubernetes.min: must be text, such as '1.34'"],
    [`list --scenarios ${withRange("{ min: '1.35', max: '1.34' }")}`, 'min must not be newer than max'],
  ])
    expect(await cli(args), args).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
  const { stdout } = await cli('doctor --supply embedded --kubernetes 1.36 --json');
  expect(JSON.parse(stdout).supply).toBe(null);
});

test('a drill that 0fd2653 started has the version that its clusters had', () => {
  const [started, ready] = happened.opening();
  const of = (...events) => upgradedLog(events)[0].kubernetes;
  expect([of(started, ready), of(started, { ...ready, audited: null })]).toEqual(['1.34', undefined]);
  expect(of({ ...started, kubernetes: '1.33' }, ready)).toBe('1.33');
});

test.each(kubernetesVersions.map(({ minor }) => minor))('%s skips no phase of kubeadm that grants access', (minor) => {
  expect(configOf(minor).InitConfiguration.skipPhases).toEqual(['preflight', 'show-join-command', 'kubelet-finalize']);
});
