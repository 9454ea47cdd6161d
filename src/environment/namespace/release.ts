// Every start and every `down` comes here, so the client library is loaded only if there is a namespace to remove.
import { rm } from 'node:fs/promises';
import { type DrillDirectory, drillsFolder } from '../../cluster/home.ts';
import { drillDirectories } from '../../cluster/lifecycle/remove.ts';
import { adminKubeconfig, playerKubeconfig } from '../../cluster/record.ts';
import { messageOf, Problem } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import { removeNamespace } from './namespaces.ts';
import { readTeamNamespace, systemNamespaceOf, type TeamNamespace, teamNamespaceFile } from './record.ts';

const clientOf = async (team: TeamNamespace) => (await import('./shared-cluster.ts')).adminClientOf(team);

/** Removes the directory's namespace from its shared cluster, if it has one. */
export async function releaseNamespace(directory: DrillDirectory, progress: Progress): Promise<void> {
  const team = readTeamNamespace(directory);
  if (!team) return;
  const { namespace, context, kubeconfig } = team;
  try {
    await progress.step(`Removing namespace ${namespace} from ${context}`, () => remove(directory, team));
  } catch (error) {
    // If one of our own kind clusters cannot be reached, it was removed or replaced, and the namespace went with it.
    if (kubeconfig.startsWith(drillsFolder(directory.home)) && error instanceof Problem)
      return rm(teamNamespaceFile(directory));
    throw new Problem(
      `Namespace ${namespace} is still on ${context}. ${messageOf(error)}`,
      `Fix that and run the command again. If that cluster no longer exists, remove ${teamNamespaceFile(directory)}.`,
    );
  }
}

/** The system namespace is removed with the last team that uses it. */
async function remove(directory: DrillDirectory, team: TeamNamespace): Promise<void> {
  const client = await clientOf(team);
  const others = drillDirectories(directory.home).filter(({ name }) => name !== directory.name);
  const isLast = !others.some((other) => readTeamNamespace(other)?.owner === team.owner);
  const names = [team.namespace, ...(isLast ? [systemNamespaceOf(team)] : [])];
  await Promise.all(names.map((name) => removeNamespace(client, team, name)));
  for (const file of [adminKubeconfig, playerKubeconfig, teamNamespaceFile]) await rm(file(directory), { force: true });
}

/** Removes the teams' namespaces at the same time, because each takes seconds. `releaseNamespace` reports any failure. */
export async function removeTeamNamespaces(directories: DrillDirectory[]): Promise<void> {
  const teams = directories.flatMap((directory) => readTeamNamespace(directory) ?? []);
  if (teams.length > 1)
    await Promise.allSettled(teams.map(async (team) => removeNamespace(await clientOf(team), team, team.namespace)));
}
