// Tries every ability, on clusters that are created for that alone.
import { fail, type Observation, pass, unknown } from '../../api/observation.ts';
import { factsOf, readBaseline, restoreBaseline } from '../../cluster/baseline/baseline.ts';
import { differences, readNodeFacts } from '../../cluster/baseline/node.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import { engineName } from '../../cluster/engine.ts';
import { createCluster } from '../../cluster/lifecycle/create.ts';
import { probeNamespace } from '../../probe/probe.ts';
import { scaled } from '../../util/deadline.ts';
import { poll } from '../../util/poll.ts';
import { exit, Problem, summaryOf } from '../../util/problem.ts';
import { imageNames, type KindOptions } from '../kind/provider.ts';
import { type Ability, abilityIds } from './ability.ts';
import { recordAbilities } from './record.ts';
import { failedAbility, machineOf, tryAbilities } from './try.ts';

export interface Examination {
  /** The versions that a bug report needs. It is null if no cluster started. */
  node: Record<'engine' | 'kubernetes' | 'kernel' | 'runtime' | 'cgroups', string> | null;
  abilities: Ability[];
}

/** The caller removes the directory's cluster afterwards. */
export async function examineClusters(options: KindOptions): Promise<Examination> {
  const { node, abilities } = await examine(options).catch((error: unknown) => {
    // Such as a build that the user has declined.
    if (error instanceof Problem && error.status !== exit.environment) throw error;
    return { node: null, abilities: [failedAbility('cluster', error)] };
  });
  const notTried = unknown('Not tried, because no cluster worked.');
  return { node, abilities: abilityIds.map((id) => abilities.find((each) => each.id === id) ?? { id, ...notTried }) };
}

async function examine({ directory, progress, artifacts }: KindOptions): Promise<Examination> {
  const wanted = { directory, progress, artifacts: await artifacts() };
  const images = imageNames(wanted.artifacts);
  // Most drills get a cluster that starts from the files which an earlier one saved.
  const first = await createCluster({ ...wanted, nodeCount: 1 });
  const cluster = first.plain ? first : await createCluster({ ...wanted, nodeCount: 1 });
  const [node, machine] = await Promise.all([describeNode(cluster), machineOf(cluster)]);
  const ofOneNode = await progress.step('Trying each ability', async (): Promise<Ability[]> => {
    await awaitKindnet(cluster);
    const ids = abilityIds.filter((id) => id !== 'node-traffic');
    return [...(await tryAbilities(cluster, images, ids)), { id: 'reuse', ...(await tryReuse(cluster)) }];
  });
  const ofTwoNodes = await createCluster({ ...wanted, nodeCount: 2 })
    .then((larger) => progress.step('Trying two nodes', () => tryAbilities(larger, images, ['node-traffic'])))
    .catch((error) => [failedAbility('node-traffic', error)]);
  const tried = [...ofOneNode, ...ofTwoNodes];
  await recordAbilities(directory.home, tried, machine);
  const how = cluster.plain ? 'with plain kind, and none of the speed-ups' : 'with the speed-ups';
  return { node, abilities: [{ id: 'cluster', ...pass(`It started ${how}.`) }, ...tried] };
}

async function describeNode({ kube, node, tools }: Cluster): Promise<Examination['node']> {
  const [[first], filesystem] = await Promise.all([kube.list('Node'), node('stat -f -c %T /sys/fs/cgroup')]);
  const { kubeletVersion = '', kernelVersion = '', containerRuntimeVersion = '' } = first?.status?.nodeInfo ?? {};
  return {
    engine: `${engineName(tools)} on ${tools.architecture}`,
    kubernetes: kubeletVersion,
    kernel: kernelVersion,
    runtime: containerRuntimeVersion,
    cgroups: filesystem === 'cgroup2fs' ? 'v2' : 'v1',
  };
}

/** kindnet changes the node 10 s after it starts. If it does not start, the other trials say so. */
async function awaitKindnet({ kube }: Cluster): Promise<void> {
  const hasActed = async () => {
    const [pod] = await kube.in('kube-system').list('Pod', { app: 'kindnet' });
    return Date.now() - Date.parse(pod?.status?.containerStatuses?.[0]?.state?.running?.startedAt ?? '') > 12_000;
  };
  await poll(hasActed, Boolean, { seconds: scaled(30) });
}

async function tryReuse(cluster: Cluster): Promise<Observation> {
  const changes = differences(factsOf(readBaseline(cluster.directory)), await readNodeFacts(cluster.node));
  if (changes[0]) return fail(`The node changed by itself: ${changes.slice(0, 5).join(', ')}.`);
  return restoreBaseline(cluster, probeNamespace).then(
    () => pass('The node did not change by itself, and the cluster was cleared.'),
    (error) => fail(summaryOf(error)),
  );
}
