import { rm } from 'node:fs/promises';
import type { Home, Slot } from '../cluster/home.ts';
import { locked } from '../cluster/lock.ts';
import { readCluster } from '../cluster/record.ts';
import { releaseSupplies, removeCluster } from '../cluster/remove.ts';
import { Problem } from '../kit/problem.ts';
import type { Progress } from '../kit/progress.ts';
import { lockOf, noDrill, unendedLog } from './current.ts';
import { harvest } from './harvest.ts';

/** Closes the log of the slot's drill, if one is open. The caller holds the lock. */
export async function endDrill(slot: Slot): Promise<void> {
  try {
    await harvest(slot);
    unendedLog(slot)?.append({ type: 'stopped' });
  } catch (error) {
    // A log that this version cannot read is left as it is, and must not block the next drill.
    if (!(error instanceof Problem)) throw error;
  }
}

export function stopDrill(slot: Slot): Promise<void> {
  if (!unendedLog(slot)) throw noDrill(slot);
  return locked(lockOf(slot), 'stopping the drill', 0, () => endDrill(slot));
}

/** Ends these drills and removes their clusters. One that fails does not keep the others standing. */
export async function tearDown(home: Home, slots: Slot[], progress: Progress): Promise<void> {
  const failures: unknown[] = [];
  for (const slot of slots) {
    await locked(lockOf(slot), 'removing the cluster', 0, async () => {
      // A full disk is no reason to keep a cluster.
      await endDrill(slot).catch(() => {});
      if (readCluster(slot))
        await progress.step(`Removing the cluster of drill "${slot.name}"`, () => removeCluster(slot));
      if (slot.unattended) await rm(slot.folder, { recursive: true, force: true });
    }).catch((error) => failures.push(error));
  }
  if (failures.length > 0) throw failures[0];
  await releaseSupplies(home);
}
