import { availableParallelism, totalmem } from 'node:os';
import type { Home } from '../cluster/home.ts';
import { engineDisk, freeEngineDiskAdvice } from '../cluster/supplies/host/disk.ts';
import { engineInfo, memoryOf } from '../cluster/supplies/host/engines.ts';
import { diskFindings, diskOf, inotifyFindings } from '../cluster/supplies/machine.ts';
import type { Tools } from '../cluster/tools.ts';
import { tolerate } from '../kube/api.ts';
import type { Kube } from '../kube/objects.ts';
import { Problem } from '../util/problem.ts';
import type { Progress } from '../util/progress.ts';
import { counted } from '../util/text.ts';

const gibibytes = { perTeam: 1, besides: 1 };

/** Refuses an event that cannot fit in memory, and warns of one that will be slow. */
export async function checkMachine(home: Home, tools: Tools, teams: number, progress: Progress): Promise<void> {
  const info = await engineInfo(tools);
  const has = Math.min(totalmem(), process.constrainedMemory() || Infinity, memoryOf(info)) / 2 ** 30;
  const fits = Math.floor((has - gibibytes.besides) / gibibytes.perTeam);
  if (teams > fits) {
    throw new Problem(
      `This machine has ${has.toFixed(1)} GiB of memory for clusters, which carries ${counted(Math.max(fits, 0), 'team')}, not ${teams}.`,
      'List fewer teams, or give each a namespace on a larger cluster with --context.',
    );
  }
  const cores = availableParallelism();
  if (teams > 2 * cores)
    progress.note(`${teams} clusters on ${counted(cores, 'core')} will be slow. Two to a core is comfortable.`);
  const [disk, cure] =
    tools.supply === 'host' ? [await engineDisk(info), freeEngineDiskAdvice] : [await diskOf(home.state)];
  const findings = [...(disk ? diskFindings(disk, teams, cure) : []), ...(teams > 2 ? inotifyFindings() : [])];
  for (const { what, cure } of findings) progress.note(`${what} ${cure}`);
}

/** Refuses an event that has more pods than the nodes may run. A user who may not list nodes is taken on trust. */
export async function checkCluster(kube: Kube, teams: number, podsPerTeam: number): Promise<void> {
  const nodes = await kube.list('Node').catch(tolerate(403));
  const room = nodes?.reduce((sum, { status }) => sum + Number(status?.allocatable?.pods ?? 0), 0) ?? Infinity;
  if (teams * podsPerTeam <= room) return;
  throw new Problem(
    `The event needs ${teams * podsPerTeam} pods, and the cluster's nodes take ${room}.`,
    'Add nodes, or list fewer teams.',
  );
}
