import type { DrillDirectory, Home } from '../../cluster/home.ts';
import { releaseSupplies } from '../../cluster/lifecycle/remove.ts';
import { removeTeamNamespaces } from '../../environment/namespace/release.ts';
import { type RemovalStep, removalSteps } from '../../environment/remove.ts';
import { isHeld, LockedProblem, locked } from '../../util/lock.ts';
import { Problem } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import { recordActivity } from '../record/activity.ts';
import { recordChanges } from '../record/changes.ts';
import { removePrompt } from '../shell/prompt.ts';
import { lockOf, noDrill, openLog } from '../store/current.ts';
import { eventsOf } from '../store/events.ts';
import { whileRequestingStop } from './stop-request.ts';

/** Closes the log of the directory's drill, if one is open. The caller holds the lock. */
export async function endDrill(directory: DrillDirectory): Promise<void> {
  await removePrompt(directory);
  try {
    await recordActivity(directory);
    // The changes are known already if the last verdict was not `broken`. Later ones earn no points, and cost none.
    const last = eventsOf(openLog(directory)?.read() ?? [], 'verified').at(-1)?.status;
    if (last !== 'solved' && last !== 'workaround') await recordChanges(directory);
    openLog(directory)?.append({ type: 'stopped' });
  } catch (error) {
    // A log that this version cannot read is left as it is, and must not block the next drill.
    if (!(error instanceof Problem)) throw error;
  }
}

/** Ends the drill, also if it is still being started, and keeps its environment for the next one. */
export async function stopDrill(directory: DrillDirectory): Promise<void> {
  const stop = (seconds: number) => locked(lockOf(directory), 'stopping the drill', seconds, () => endDrill(directory));
  if (await isHeld(lockOf(directory))) return whileRequestingStop(directory, () => stop(5));
  if (!openLog(directory)) throw noDrill(directory);
  return stop(0);
}

/** Ends these drills and removes their environments. A failure in one does not stop the removal of the others. */
export async function tearDown(home: Home, directories: DrillDirectory[], progress: Progress): Promise<void> {
  const failures: unknown[] = [];
  const busy = new Set<DrillDirectory>();
  const free = () => directories.filter((directory) => !busy.has(directory));
  const forEach = async (step: RemovalStep) => {
    for (const directory of free()) {
      await locked(lockOf(directory), 'removing the cluster', 0, () => step(directory, progress)).catch((error) => {
        failures.push(error);
        if (error instanceof LockedProblem) busy.add(directory);
      });
    }
  };

  // If the log cannot be written, as on a full disk, the cluster is still removed.
  await forEach((directory) => endDrill(directory).catch(() => {}));
  // This only saves time. The steps that follow report whatever goes wrong with it.
  await removeTeamNamespaces(free()).catch(() => {});
  for (const step of removalSteps) await forEach(step);
  if (busy.size === 0) await releaseSupplies(home);
  if (failures.length > 0) throw failures[0];
}
