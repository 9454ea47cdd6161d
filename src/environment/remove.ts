import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type DrillDirectory, earlierWorkspaces } from '../cluster/home.ts';
import { removeCluster, removeExtraContainers } from '../cluster/lifecycle/remove.ts';
import { readCluster } from '../cluster/record.ts';
import type { Progress } from '../util/progress.ts';
import { releaseNamespace } from './namespace/release.ts';
import { hasEnvironment } from './recorded.ts';

export type RemovalStep = (directory: DrillDirectory, progress: Progress) => Promise<void>;

/** Each step runs for all directories before the next begins, because a namespace may be on one of these clusters. */
export const removalSteps: RemovalStep[] = [releaseNamespace, removeKindCluster];

async function removeKindCluster(directory: DrillDirectory, progress: Progress): Promise<void> {
  const tools = readCluster(directory)?.tools;
  if (tools) {
    await progress.step(`Removing the cluster of drill "${directory.name}"`, async () => {
      await removeExtraContainers(directory, tools);
      await removeCluster(directory);
    });
  } else if (!hasEnvironment(directory)) await removeCluster(directory);
  if (directory.unattended && !hasEnvironment(directory)) await removeDirectory(directory);
}

async function removeDirectory({ path }: DrillDirectory): Promise<void> {
  const names = await readdir(path);
  const removed = names.includes(earlierWorkspaces) ? names.filter((name) => name !== earlierWorkspaces) : [''];
  for (const name of removed) await rm(join(path, name), { recursive: true, force: true });
}
