import { summaryOf } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import { hasBaseline, restoreBaseline } from '../baseline/baseline.ts';
import { attach, type Cluster } from '../cluster.ts';
import type { DrillDirectory } from '../home.ts';
import { wantsPlain } from '../plain.ts';
import { readCluster, writeCluster } from '../record.ts';
import type { Artifacts } from '../supplies/supply.ts';
import { createCluster, madeFrom } from './create.ts';

/**
 * Returns a cluster that has nothing left from an earlier drill. Restores the running cluster to its baseline, or
 * creates a new cluster if that cannot be done reliably. Keeps `keptNamespace` unless the player changed it or an
 * object in it.
 */
export async function resetOrCreateCluster(
  directory: DrillDirectory,
  artifacts: Artifacts,
  keptNamespace: string,
  progress: Progress,
): Promise<{ cluster: Cluster; reused: boolean }> {
  const found = readCluster(directory);
  if (found?.madeFrom === madeFrom(artifacts) && (found.plain || !wantsPlain()) && hasBaseline(directory)) {
    try {
      const record = { ...found, tools: artifacts.tools };
      await writeCluster(directory, record);
      const cluster = await attach(directory, record);
      await progress.step('Clearing the cluster', () => restoreBaseline(cluster, keptNamespace));
      return { cluster, reused: true };
    } catch (error) {
      progress.note(`Replacing the cluster. ${summaryOf(error)}`);
    }
  }
  return { cluster: await createCluster(directory, artifacts, progress), reused: false };
}
