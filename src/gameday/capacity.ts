// Whether this machine has room for a kind cluster for each team.
import { availableParallelism, totalmem } from 'node:os';
import type { Home } from '../cluster/home.ts';
import { clusterMemory, engineMemory } from '../cluster/sizes.ts';
import { engineDisk, freeEngineDiskAdvice } from '../cluster/supplies/host/disk.ts';
import { engineInfo, memoryOf } from '../cluster/supplies/host/engines.ts';
import { diskFindings, diskOf, inotifyFindings } from '../cluster/supplies/machine.ts';
import type { Tools } from '../cluster/tools.ts';
import { Problem } from '../util/problem.ts';
import type { Progress } from '../util/progress.ts';
import { counted } from '../util/text.ts';
import type { RoundSpec } from './team/current-round.ts';

export const mostNodesIn = (specs: RoundSpec[]): number =>
  Math.max(...specs.map(({ scenario }) => scenario.nodes ?? 1));

/** The memory that the teams' kind clusters need, in GiB. */
export const memoryFor = (teams: number, nodes: number): number => engineMemory + teams * clusterMemory(nodes);

export const machineMemory = (): number => Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2 ** 30;

/** Throws if the teams' clusters do not fit in memory, and warns if they will be slow. */
export async function checkMachine(
  home: Home,
  tools: Tools,
  teams: number,
  progress: Progress,
  nodes = 1,
): Promise<void> {
  const info = await engineInfo(tools);
  const memory = Math.min(machineMemory(), memoryOf(info) / 2 ** 30);
  const maxTeams = Math.floor((memory - engineMemory) / clusterMemory(nodes));
  if (teams > maxTeams) {
    throw new Problem(
      `This machine has ${memory.toFixed(1)} GiB of memory for clusters, which is enough for ${counted(Math.max(maxTeams, 0), 'team')}, not ${teams}.`,
      'List fewer teams, or give each a namespace on a larger cluster with --context.',
    );
  }
  const cores = availableParallelism();
  if (teams > 2 * cores)
    progress.note(
      `${teams} clusters on ${counted(cores, 'core')} will be slow. Plan for at most two clusters per core.`,
    );
  const [disk, advice] =
    tools.supply === 'host' ? [await engineDisk(info), freeEngineDiskAdvice] : [await diskOf(home.state)];
  const findings = [
    ...(disk ? diskFindings(disk, teams * nodes, advice) : []),
    ...(teams * nodes > 2 ? inotifyFindings() : []),
  ];
  for (const { what, cure } of findings) progress.note(`${what} ${cure}`);
}
