import type { ClusterContext, OwnCluster } from '../desired.ts';
import { componentObjections } from './components.ts';
import { serviceObjections } from './reboot.ts';
import { clusterDifferences } from './safe.ts';

/** What the guards say of a cluster that nobody has used. All nodes have the same image, so the first stands for all. */
export async function objectionsToUntouched(given: ClusterContext, own: Omit<OwnCluster, 'untouched'>) {
  const [context, cluster] = [
    { ...given, nodes: undefined },
    { ...own, untouched: [] },
  ];
  // The components may still be starting, and they change the node as they do.
  const ofComponents = await componentObjections(context, cluster);
  const others = await Promise.all([clusterDifferences(context, cluster, []), serviceObjections(context)]);
  return [...ofComponents, ...others.flat()];
}
