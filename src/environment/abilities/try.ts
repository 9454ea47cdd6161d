// Tries abilities on a cluster that has no drill on it.
import { objectionsToUntouched } from '../../../verifiers/guards/cluster/untouched.ts';
import { differenceOf } from '../../../verifiers/guards/difference.ts';
import { fail, pass, unknown } from '../../api/observation.ts';
import type { ScenarioParams } from '../../api/params.ts';
import { readBaseline } from '../../cluster/baseline/baseline.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import { Probe } from '../../probe/probe.ts';
import { digest } from '../../util/digest.ts';
import { nextStepOf, summaryOf } from '../../util/problem.ts';
import type { Ability, AbilityId } from './ability.ts';
import { exec, hostNodePort, logs, portForward } from './access.ts';
import { nodeTraffic, policies } from './network.ts';
import type { Trial } from './trial.ts';

const guards: Trial<'guards'> = {
  ids: ['guards'],
  async run({ cluster: { api, kube, node, directory, hostPort }, images, probe }) {
    const baseline = readBaseline(directory);
    const objections = await objectionsToUntouched(
      {
        api,
        kube,
        images,
        node: (script) => node(script),
        send: (requests) => probe.send(requests),
        awaitRouting: () => probe.awaitRouting(),
      },
      { hostPort, baseline: () => baseline },
    );
    const result = objections[0] ? fail(objections.map(({ sentence }) => sentence).join(' ')) : pass('No objection.');
    return { guards: { ...result, differences: objections.map(differenceOf) } };
  },
};

/** The guards come last, because by then the cluster has had the most time to change by itself. */
const rounds = [[logs, exec, portForward, hostNodePort, policies, nodeTraffic], [guards]] as Trial[][];

/** Also returns the results of abilities that are tried together with these. */
export async function tryAbilities(cluster: Cluster, images: ScenarioParams['images'], ids: AbilityId[]) {
  const probe = new Probe(cluster.api, cluster.kube, { images, nodes: cluster.nodes.map(({ name }) => name) });
  await probe.ensure();
  const attempt = (trial: Trial): Promise<Ability[]> =>
    trial.run({ cluster, images, probe }).then(
      (found) => trial.ids.map((id) => ({ id, ...found[id] })),
      (error) => trial.ids.map((id) => ({ id, ...unknown(`Could not try: ${summaryOf(error)}`) })),
    );
  const results: Ability[] = [];
  for (const round of rounds) {
    const wanted = round.filter((trial) => trial.ids.some((id) => ids.includes(id)));
    results.push(...(await Promise.all(wanted.map(attempt))).flat());
  }
  return results;
}

/** A digest of what the abilities depend on: the engine, its kernel, and the cluster's images and settings. */
export async function machineOf({ kube, madeFrom }: Cluster): Promise<string> {
  const [node] = await kube.list('Node');
  return digest(madeFrom, node?.status?.nodeInfo?.kernelVersion ?? '');
}

export const failedAbility = (id: AbilityId, error: unknown): Ability => ({
  id,
  ...fail(summaryOf(error)),
  cure: nextStepOf(error),
});
