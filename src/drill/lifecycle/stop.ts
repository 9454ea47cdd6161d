import { rm } from 'node:fs/promises';
import { type DrillDirectory, drillsFolder, type Home } from '../../cluster/home.ts';
import { readCluster } from '../../cluster/record.ts';
import { releaseSupplies, removeCluster, removeCompanions } from '../../cluster/remove.ts';
import { readTeamNamespace, type TeamNamespace, teamNamespaceFile } from '../../environment/namespace/record.ts';
import { holderOf, locked } from '../../util/lock.ts';
import { messageOf, Problem } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import { lockOf, noDrill, openLog } from '../store/current.ts';
import { collectAudit } from './collect-audit.ts';

/** Closes the log of the slot's drill, if one is open. The caller holds the lock. */
export async function endDrill(directory: DrillDirectory): Promise<void> {
  try {
    await collectAudit(directory);
    openLog(directory)?.append({ type: 'stopped' });
  } catch (error) {
    // A log that this version cannot read is left as it is, and must not block the next drill.
    if (!(error instanceof Problem)) throw error;
  }
}

export function stopDrill(directory: DrillDirectory): Promise<void> {
  if (!openLog(directory)) throw noDrill(directory);
  return locked(lockOf(directory), 'stopping the drill', 0, () => endDrill(directory));
}

/** Gives up the slot's namespace on a shared cluster, unless it is the one that is wanted next. */
export async function vacate(directory: DrillDirectory, progress: Progress, next?: TeamNamespace): Promise<void> {
  const teamNamespace = readTeamNamespace(directory);
  if (!teamNamespace || teamNamespace.namespace === next?.namespace) return;
  const { endTenancy } = await import('../../environment/namespace/token.ts');
  await progress
    .step(`Removing namespace ${teamNamespace.namespace} from ${teamNamespace.context}`, () =>
      endTenancy(directory, teamNamespace),
    )
    .catch(async (error: unknown) => {
      // One of our own clusters that cannot be reached as it was has been removed or replaced, with all that was on it.
      if (teamNamespace.kubeconfig.startsWith(drillsFolder(directory.home)) && error instanceof Problem)
        return rm(teamNamespaceFile(directory));
      const next = `Mend that and run the command again. If that cluster is gone for good, remove ${teamNamespaceFile(directory)}.`;
      throw new Problem(
        `Namespace ${teamNamespace.namespace} is still on ${teamNamespace.context}. ${messageOf(error)}`,
        next,
      );
    });
}

/** Ends these drills and removes their clusters. One that fails does not keep the others standing. */
export async function tearDown(home: Home, directories: DrillDirectory[], progress: Progress): Promise<void> {
  const failures: unknown[] = [];
  const each = async (work: (directory: DrillDirectory) => Promise<void>) => {
    for (const directory of directories)
      await locked(lockOf(directory), 'removing the cluster', 0, () => work(directory)).catch((error) =>
        failures.push(error),
      );
  };
  const teamNamespaces: TeamNamespace[] = [];
  await each(async (directory) => {
    // A full disk is no reason to keep a cluster.
    await endDrill(directory).catch(() => {});
    teamNamespaces.push(...[readTeamNamespace(directory) ?? []].flat());
  });
  // Namespaces go first, because they may be on one of these very clusters.
  if (teamNamespaces.length > 1)
    await (await import('../../environment/namespace/token.ts')).giveNotice(teamNamespaces);
  if (teamNamespaces.length > 0) await each((directory) => vacate(directory, progress));
  await each(async (directory) => {
    const tools = readCluster(directory)?.tools;
    if (tools) {
      await progress.step(`Removing the cluster of drill "${directory.name}"`, async () => {
        await removeCompanions(directory, tools);
        await removeCluster(directory);
      });
    }
    if (directory.unattended && !readTeamNamespace(directory))
      await rm(directory.path, { recursive: true, force: true });
  });
  if (!directories.some((directory) => holderOf(lockOf(directory)))) await releaseSupplies(home);
  if (failures.length > 0) throw failures[0];
}
