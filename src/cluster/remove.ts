import { existsSync, readdirSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { helperPrefix } from './derive.ts';
import { eraseDaemon, stopDaemon } from './embedded/daemon.ts';
import { containers, engine, kind } from './engine.ts';
import { type Home, type Slot, slotOf, slotsFolder } from './home.ts';
import { kindKubeconfig } from './kubeconfig.ts';
import { clusterFolder, playerKubeconfig, readCluster, terminalName } from './record.ts';
import type { Tools } from './supply.ts';

export function slotsOf(home: Home): Slot[] {
  if (!existsSync(slotsFolder(home))) return [];
  const folders = readdirSync(slotsFolder(home), { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders.map((folder) => slotOf(home, folder.name));
}

/** Removes the slot's cluster, which kind finds by its label. With `tools`, also one that has lost its record. */
export async function removeCluster(slot: Slot, tools?: Tools): Promise<void> {
  const recorded = readCluster(slot)?.tools;
  const owners = new Map([recorded, tools].flatMap((owner) => (owner ? [[owner.supply, owner] as const] : [])));
  await mkdir(clusterFolder(slot), { recursive: true, mode: 0o700 });
  for (const owner of owners.values()) {
    const args = ['delete', 'cluster', '--name', slot.cluster, '--kubeconfig', kindKubeconfig(slot)];
    const next = 'Start the container engine, then run the command again.';
    await kind(owner, args, { seconds: 180, next }).catch((error: unknown) => {
      // A dead private engine took its nodes with it, and clears their remains when it next starts.
      if (owner.supply === 'host') throw error;
    });
  }
  await rm(clusterFolder(slot), { recursive: true, force: true });
  await rm(playerKubeconfig(slot), { force: true });
}

/** Removes the containers beside the node: a game day's terminal, and whatever an interrupted build left. */
export async function removeCompanions(slot: Slot, tools: Tools): Promise<void> {
  // If the engine does not answer, removing the cluster says so.
  const names = await containers(tools).catch(() => []);
  const ours = names.filter((name) => name === terminalName(slot) || name.startsWith(helperPrefix(slot.home)));
  if (ours.length > 0) await engine(tools, ['rm', '--force', '--volumes', ...ours]);
}

/** Stops what the supplies keep running, unless a cluster still needs it. */
export async function releaseSupplies(home: Home): Promise<void> {
  if (!slotsOf(home).some(readCluster)) await stopDaemon(home);
}

/** Removes what was built and downloaded. The folders themselves may be the user's, so only ours inside them go. */
export async function purgeSupplies(home: Home): Promise<void> {
  await eraseDaemon(home);
  for (const part of ['embedded', 'images', 'tools'])
    await rm(join(home.cache, part), { recursive: true, force: true });
}
