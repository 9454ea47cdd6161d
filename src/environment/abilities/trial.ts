import type { Observation } from '../../api/observation.ts';
import type { ScenarioParams } from '../../api/params.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import type { Probe } from '../../probe/probe.ts';
import type { Ability, AbilityId } from './ability.ts';

/** A cluster with no drill on it, whose probe pod runs. A trial works in the probe's namespace, and leaves nothing. */
export interface TrialCluster {
  cluster: Cluster;
  images: ScenarioParams['images'];
  probe: Probe;
}

/** Tries one ability, or several that need the same pods. It throws if it could not find out. */
export interface Trial<Id extends AbilityId = AbilityId> {
  ids: Id[];
  run(target: TrialCluster): Promise<Record<Id, Observation & Pick<Ability, 'differences'>>>;
}

export const trialOf = <Id extends AbilityId>(
  id: Id,
  run: (target: TrialCluster) => Promise<Observation>,
): Trial<Id> => ({
  ids: [id],
  run: async (target) => ({ [id]: await run(target) }) as Record<Id, Observation>,
});
