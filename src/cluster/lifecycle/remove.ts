import { existsSync, readdirSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { containers, type Engine, engine, kind } from '../engine.ts';
import { type DrillDirectory, drillDirectory, drillsFolder, type Home } from '../home.ts';
import { helperPrefix } from '../images/helper.ts';
import { kindKubeconfig } from '../kubeconfig.ts';
import { forgetSpeedUpFailure } from '../plain.ts';
import { clusterFolder, playerKubeconfig, readCluster, sidecarName, terminalName } from '../record.ts';
import { removeDaemonData, stopDaemon } from '../supplies/embedded/daemon.ts';
import { lastEngine } from '../supplies/host/tools.ts';
import type { Tools } from '../tools.ts';
import { endKindCreates } from './kind-create.ts';
import { removeSavedClusters } from './saved-cluster.ts';

export function drillDirectories(home: Home): DrillDirectory[] {
  if (!existsSync(drillsFolder(home))) return [];
  const folders = readdirSync(drillsFolder(home), { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders.map((folder) => drillDirectory(home, folder.name));
}

/**
 * Removes the drill directory's cluster. Given `tools`, also removes a cluster whose record is lost, because kind finds
 * clusters by label.
 */
export async function removeCluster(directory: DrillDirectory, tools?: Tools): Promise<void> {
  const recorded = readCluster(directory)?.tools;
  const keyOf = ({ engine, env }: Tools) => JSON.stringify([engine, env]);
  const owners = new Map([recorded, tools].flatMap((owner) => (owner ? [[keyOf(owner), owner] as const] : [])));
  await mkdir(clusterFolder(directory), { recursive: true, mode: 0o700 });
  await endKindCreates(directory);
  for (const owner of owners.values()) {
    const args = ['delete', 'cluster', '--name', directory.cluster, '--kubeconfig', kindKubeconfig(directory)];
    const next =
      owner.supply === 'host'
        ? 'Start the container engine, then run the command again.'
        : 'Run `faultdrill down`, which also stops the engine, and then try again.';
    await kind(owner, args, { seconds: 180, next }).catch((error: unknown) => {
      // With the engine that is about to be used, every failure counts. With the recorded one, two are harmless. The
      // embedded engine removes its nodes when it next starts, and a user who has switched may have uninstalled theirs.
      if (owner === tools || (owner.supply === 'host' && tools?.supply !== 'host')) throw error;
    });
  }
  await rm(clusterFolder(directory), { recursive: true, force: true });
  await rm(playerKubeconfig(directory), { force: true });
}

/** Removes the containers other than the node: a game day's terminal, and helpers left by an interrupted build. */
export async function removeExtraContainers(directory: DrillDirectory, tools: Tools): Promise<void> {
  await removeTerminal(directory, tools);
  await removeContainers(tools, (name) => name.startsWith(helperPrefix(directory.home)));
}

/** The sidecar goes first, because Podman keeps a container whose network another one uses. */
export async function removeTerminal(directory: DrillDirectory, tools: Tools): Promise<void> {
  for (const own of [sidecarName(directory), terminalName(directory)])
    await removeContainers(tools, (name) => name === own);
}

async function removeContainers(tools: Engine, isOurs: (name: string) => boolean): Promise<void> {
  // If the engine does not respond, `removeCluster` reports the error.
  const names = await containers(tools).catch(() => []);
  const ours = names.filter(isOurs);
  if (ours.length > 0) await engine(tools, ['rm', '--force', '--volumes', ...ours]);
}

/** Stops the embedded engine and removes helper containers, unless a cluster still exists. */
export async function releaseSupplies(home: Home): Promise<void> {
  if (drillDirectories(home).some(readCluster)) return;
  await stopDaemon(home);
  const tools = lastEngine(home);
  if (tools) await removeContainers(tools, (name) => name.startsWith(helperPrefix(home)));
}

/** Removes builds and downloads. The user may keep other files in the cache, so only our subfolders are removed. */
export async function purgeSupplies(home: Home): Promise<void> {
  await removeDaemonData(home);
  await Promise.all([forgetSpeedUpFailure(home), ...drillDirectories(home).map(removeSavedClusters)]);
  for (const part of ['embedded', 'images', 'tools'])
    await rm(join(home.cache, part), { recursive: true, force: true });
}
