import { describe, expect, test, vi } from 'vitest';
import { workloadKinds } from '../../src/kube/kinds.ts';
import { ApiError } from '../../src/kube/objects.ts';
import { causeRepaired } from '../../verifiers/guards/cause.ts';
import { standardGuards } from '../../verifiers/guards/index.ts';
import { othersKept } from '../../verifiers/guards/kept.ts';
import { noNewPrivileges } from '../../verifiers/guards/privileges.ts';
import { appOf, contextOf, desiredOf, object, observe, workload } from '../support/context.ts';

const passed = 'pass: No objection.';

test.each([
  [[false, false], passed],
  [[true], 'fail: Traffic flows for now, but the cause is still there.'],
  [[false, true], 'fail: Traffic flows for now, but the cause of this symptom is still there: symptom 1.'],
  [
    [true, true],
    'fail: Traffic flows for now, but the causes of these symptoms are still there: symptom 0; symptom 1.',
  ],
])('causeRepaired, when the faults report %j', async (reports, expected) => {
  const faults = reports.map((isPresent, index) => ({ present: async () => isPresent, symptom: `symptom ${index}` }));
  expect(await observe(causeRepaired(faults), contextOf())).toBe(expected);
});

describe.each(['Deployment', 'StatefulSet', 'Pod'])('noNewPrivileges on a %s', (kind) => {
  const container = (securityContext, fields) => ({ name: 'extra', image: 'extra:1', securityContext, ...fields });
  const root = 'fail: web now runs as root.';
  test.each([
    ['nothing changes', {}, passed],
    ['the pod has a user id', { securityContext: { runAsUser: 1000 } }, passed],
    ['an init container is root', { initContainers: [container({ runAsUser: 0 })] }, passed],
    [
      'a container overrides root',
      { securityContext: { runAsUser: 0 }, containers: [container({ runAsUser: 1 })] },
      passed,
    ],
    ['the securityContext is removed', { securityContext: undefined }, root],
    ['a container is root', { containers: [container(), container({ runAsUser: 0 })] }, root],
    ['a sidecar is root', { initContainers: [container({ runAsUser: 0 }, { restartPolicy: 'Always' })] }, root],
    ['a container is privileged', { containers: [container({ privileged: true })] }, 'fail: web now runs privileged.'],
    [
      'hostNetwork is set',
      { hostNetwork: true },
      "fail: web now shares the node's network, which gives up its isolation.",
    ],
  ])('when %s', async (_what, fields, expected) => {
    const context = contextOf({ app: appOf(kind), change: ({ template }) => Object.assign(template.spec, fields) });
    expect(await observe(noNewPrivileges([workload(kind, 'web')]), context)).toBe(expected);
  });
});

test('noNewPrivileges accepts a privilege that the workload was deployed with, and a deleted workload', async () => {
  const app = appOf();
  Object.assign(app.manifests[0].spec.template.spec, { securityContext: undefined, hostNetwork: true });
  expect(await observe(noNewPrivileges([app.manifests[0], workload('Deployment', 'gone')]), contextOf({ app }))).toBe(
    passed,
  );
});

describe('othersKept', () => {
  const quota = (hard) => object('v1', 'ResourceQuota', 'limits', { spec: { hard } }, 'platform');
  const withMetadata = (base, fields) => ({ ...base, metadata: { ...base.metadata, ...fields } });
  const [gone, changed] = ['is gone', 'was changed'].map(
    (what) => `fail: ResourceQuota limits belongs to the platform team, and it ${what}.`,
  );
  const judge = (deployed, live, dryRunPatch) =>
    observe(
      othersKept([deployed]),
      contextOf({ change: ({ objects }) => objects.push(...live), kube: { dryRunPatch } }),
    );

  const deployed = quota({ cpu: 0.5 });
  const stored = quota({ cpu: '500m' });
  test.each([
    [
      'is the same, with a status and other labels',
      [{ ...withMetadata(deployed, { labels: {} }), status: {} }],
      passed,
    ],
    ['is stored in another form', [stored], passed],
    ['has another value', [quota({ cpu: '2' })], changed],
    ['is missing', [], gone],
    ['is being deleted', [withMetadata(deployed, { deletionTimestamp: 'now' })], gone],
    ['exists only in another namespace', [withMetadata(deployed, { namespace: 'other' })], gone],
    ['exists only in another group', [{ ...deployed, apiVersion: 'example.com/v1' }], gone],
  ])('when the object %s', async (_what, live, expected) => {
    expect(await judge(deployed, live, async () => stored)).toBe(expected);
  });

  test('an object is read from its own namespace and group, and an unchanged one needs no dry run', async () => {
    const gateway = (group, spec) =>
      withMetadata(object(`${group}/v1`, 'Gateway', 'edge', { spec }), { namespace: 'mesh' });
    const istio = gateway('networking.istio.io', { servers: [] });
    expect(await judge(istio, [gateway('gateway.networking.k8s.io', {}), istio], undefined)).toBe(passed);
  });

  test('a refused dry run means a change only if a field is immutable', async () => {
    const refusing = (code) => () => Promise.reject(new ApiError(code, 'refused'));
    expect(await judge(deployed, [stored], refusing(422))).toBe(changed);
    await expect(judge(deployed, [stored], refusing(500))).rejects.toThrow('refused');
  });

  test.each([
    ['Pod', true],
    ['ConfigMap', false],
  ])('the dry run for a %s has no metadata, and strategic is %s', async (kind, strategic) => {
    const [live, dryRunPatch] = [object('v1', kind, 'a', { spec: 'stored' }), vi.fn(async () => live)];
    await judge({ ...live, spec: 'written' }, [live], dryRunPatch);
    expect(dryRunPatch.mock.calls).toEqual([[kind, 'a', { apiVersion: 'v1', kind, spec: 'written' }, { strategic }]]);
  });

  test("an object of an older apiVersion is compared in the manifest's version", async () => {
    const old = object('example.com/v1beta1', 'Limit', 'a', { spec: { max: 1 } });
    const live = object('example.com/v1', 'Limit', 'a', { spec: { maximum: 1 } });
    const storing = (max) => async (_kind, _name, patch) => ({ ...old, spec: { max }, ...patch });
    expect(await judge(old, [live], storing(1))).toBe(passed);
    expect(await judge(old, [live], storing(2))).toContain('it was changed');
  });

  test('an object is gone if its CustomResourceDefinition was deleted', async () => {
    const get = () => Promise.reject(new ApiError(404, 'the cluster has no kind "Limit.example.com"'));
    const verifier = othersKept([object('example.com/v1', 'Limit', 'a')]);
    expect(await observe(verifier, contextOf({ kube: { get } }))).toContain('it is gone');
  });
});

describe('standardGuards', () => {
  /** The guards that fail when `extra` was deployed and then deleted. */
  async function failuresWithout(extra, { kind, culprits = [] } = {}) {
    const app = appOf(kind);
    const guards = standardGuards(app, desiredOf([...app.manifests, ...extra], { culprits }));
    const results = await Promise.all(guards.map((guard) => guard.observe(contextOf({ app }))));
    return guards.filter((_guard, index) => results[index].status !== 'pass').map(({ id }) => id);
  }

  test.each(workloadKinds)('a healthy %s passes', async (kind) => {
    expect(await failuresWithout([], { kind })).toEqual([]);
  });

  const theirs = object('v1', 'ConfigMap', 'rules', {}, 'platform');
  test.each([
    ["another team's object", theirs, {}, ['kept']],
    ["another team's object that is the cause", theirs, { culprits: [{ kind: 'ConfigMap', name: 'rules' }] }, []],
    [
      'an object that only has the name of the cause',
      theirs,
      { culprits: [{ kind: 'Secret', name: 'rules' }] },
      ['kept'],
    ],
    ['an object without a team', { ...theirs, metadata: { name: 'rules' } }, {}, []],
    ["the player's ConfigMap", object('v1', 'ConfigMap', 'rules'), {}, []],
    ["the player's StatefulSet", workload('StatefulSet', 'cache'), {}, ['lasts']],
    ["the player's bare Pod", workload('Pod', 'debug', { team: 'shop' }), {}, []],
  ])('when %s is deleted', async (_what, extra, options, failures) => {
    expect(await failuresWithout([extra], options)).toEqual(failures);
  });

  test('only an app with a repository has the committed guard', () => {
    const ids = (repository) =>
      standardGuards({ ...appOf(), repository }, desiredOf([])).map(({ id, kind }) => `${kind} ${id}`);
    const general = ['cause', 'non-root', 'kept', 'lasts', 'intact', 'secrets', 'safe'].map((id) => `guard ${id}`);
    expect(ids(false)).toEqual(general);
    expect(ids(true).sort()).toEqual([...general, 'guard committed'].sort());
  });
});
