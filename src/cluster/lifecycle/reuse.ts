import { summaryOf } from '../../util/problem.ts';
import { hasBaseline, restoreBaseline } from '../baseline/baseline.ts';
import { attach, type Cluster } from '../cluster.ts';
import { wantsPlain } from '../plain.ts';
import { readCluster, writeCluster } from '../record.ts';
import { createCluster, madeFrom, type WantedCluster } from './create.ts';
import { forgetAttempts } from './isolate.ts';

/**
 * Returns a cluster that has nothing left from an earlier drill. Restores the running cluster to its baseline, or
 * creates a new cluster if that cannot be done reliably. Keeps `keptNamespace` unless the player changed it or an
 * object in it.
 */
export async function resetOrCreateCluster(
  wanted: WantedCluster,
  keptNamespace: string,
): Promise<{ cluster: Cluster; reused: boolean }> {
  const { directory, artifacts, progress, nodeCount, isolated = false } = wanted;
  const found = readCluster(directory);
  // A home that was moved or copied has the record of a cluster with another name.
  const isOwn = found?.home === directory.home.state;
  const isAlike = isOwn && found?.madeFrom === madeFrom(artifacts) && (found.nodeCount ?? 1) === nodeCount;
  // A pod that is being removed may still run for a moment, so the way out of a used cluster is never opened.
  if (isAlike && (found.isolated ?? false) === isolated && (found.plain || !wantsPlain()) && hasBaseline(directory)) {
    try {
      const record = { ...found, tools: artifacts.tools };
      await writeCluster(directory, record);
      const cluster = await attach(directory, record);
      await progress.step('Clearing the cluster', () => restoreBaseline(cluster, keptNamespace));
      if (isolated) await forgetAttempts(cluster);
      return { cluster, reused: true };
    } catch (error) {
      progress.note(`Replacing the cluster. ${summaryOf(error)}`);
    }
  }
  return { cluster: await createCluster(wanted), reused: false };
}
