import { rm } from 'node:fs/promises';
import { type Home, type Slot, slotsFolder } from '../cluster/home.ts';
import { holderOf, locked } from '../cluster/lock.ts';
import { readCluster } from '../cluster/record.ts';
import { releaseSupplies, removeCluster, removeCompanions } from '../cluster/remove.ts';
import { readTenancy, type Tenancy, tenancyFile } from '../cluster/shared/record.ts';
import { messageOf, Problem } from '../kit/problem.ts';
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

/** Gives up the slot's namespace on a shared cluster, unless it is the one that is wanted next. */
export async function vacate(slot: Slot, progress: Progress, next?: Tenancy): Promise<void> {
  const tenancy = readTenancy(slot);
  if (!tenancy || tenancy.namespace === next?.namespace) return;
  const { endTenancy } = await import('../cluster/shared/tenancy.ts');
  await progress
    .step(`Removing namespace ${tenancy.namespace} from ${tenancy.context}`, () => endTenancy(slot, tenancy))
    .catch(async (error: unknown) => {
      // One of our own clusters that cannot be reached as it was has been removed or replaced, with all that was on it.
      if (tenancy.kubeconfig.startsWith(slotsFolder(slot.home)) && error instanceof Problem)
        return rm(tenancyFile(slot));
      const next = `Mend that and run the command again. If that cluster is gone for good, remove ${tenancyFile(slot)}.`;
      throw new Problem(`Namespace ${tenancy.namespace} is still on ${tenancy.context}. ${messageOf(error)}`, next);
    });
}

/** Ends these drills and removes their clusters. One that fails does not keep the others standing. */
export async function tearDown(home: Home, slots: Slot[], progress: Progress): Promise<void> {
  const failures: unknown[] = [];
  const each = async (work: (slot: Slot) => Promise<void>) => {
    for (const slot of slots)
      await locked(lockOf(slot), 'removing the cluster', 0, () => work(slot)).catch((error) => failures.push(error));
  };
  const tenancies: Tenancy[] = [];
  await each(async (slot) => {
    // A full disk is no reason to keep a cluster.
    await endDrill(slot).catch(() => {});
    tenancies.push(...[readTenancy(slot) ?? []].flat());
  });
  // Namespaces go first, because they may be on one of these very clusters.
  if (tenancies.length > 1) await (await import('../cluster/shared/tenancy.ts')).giveNotice(tenancies);
  if (tenancies.length > 0) await each((slot) => vacate(slot, progress));
  await each(async (slot) => {
    const tools = readCluster(slot)?.tools;
    if (tools) {
      await progress.step(`Removing the cluster of drill "${slot.name}"`, async () => {
        await removeCompanions(slot, tools);
        await removeCluster(slot);
      });
    }
    if (slot.unattended && !readTenancy(slot)) await rm(slot.folder, { recursive: true, force: true });
  });
  if (!slots.some((slot) => holderOf(lockOf(slot)))) await releaseSupplies(home);
  if (failures.length > 0) throw failures[0];
}
