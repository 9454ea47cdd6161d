import { summaryOf } from '../kit/problem.ts';
import type { Progress } from '../kit/progress.ts';
import { hasBaseline, restoreBaseline } from './baseline/baseline.ts';
import { attach, type Cluster } from './cluster.ts';
import { createCluster, madeFrom } from './create.ts';
import type { Slot } from './home.ts';
import { wantsPlain } from './plain.ts';
import { readCluster, writeCluster } from './record.ts';
import type { Stock } from './supply.ts';

/**
 * Gives the slot a cluster with nothing of an earlier drill in it: the running one put back as it was made, or a new
 * one where that cannot be done with certainty. The `spared` namespace is kept unless the player changed something in it.
 */
export async function cleanCluster(
  slot: Slot,
  stock: Stock,
  spared: string,
  progress: Progress,
): Promise<{ cluster: Cluster; reused: boolean }> {
  const found = readCluster(slot);
  if (found?.madeFrom === madeFrom(stock) && (found.plain || !wantsPlain()) && hasBaseline(slot)) {
    try {
      const record = { ...found, tools: stock.tools };
      await writeCluster(slot, record);
      const cluster = await attach(slot, record);
      await progress.step('Clearing the cluster', () => restoreBaseline(cluster, spared));
      return { cluster, reused: true };
    } catch (error) {
      progress.note(`Replacing the cluster. ${summaryOf(error)}`);
    }
  }
  return { cluster: await createCluster(slot, stock, progress), reused: false };
}
