import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { parse } from 'yaml';
import { type Kubeconfig, readKubeconfig } from '../kube/access.ts';
import { toJson } from '../util/text.ts';
import { ownUser, playerUser } from './audit.ts';
import type { NodeShell } from './cluster.ts';
import type { DrillDirectory } from './home.ts';
import { adminKubeconfig, clusterFolder, playerKubeconfig } from './record.ts';

/** kind would edit ~/.kube/config if it were not given this file. */
export const kindKubeconfig = (directory: DrillDirectory): string => join(clusterFolder(directory), 'kind-kubeconfig');
const originalPlayerKubeconfig = (directory: DrillDirectory): string =>
  join(clusterFolder(directory), 'player-kubeconfig');

/** faultdrill's own kubeconfig, and the player's. */
export type Kubeconfigs = [Kubeconfig, Kubeconfig];

/** Both use system:masters, which RBAC cannot lock out. */
export function generateKubeconfigs(node: NodeShell): Promise<Kubeconfigs> {
  const kubeadm = 'kubeadm kubeconfig user --config /kind/kubeadm.conf --org system:masters';
  const generate = async (name: string): Promise<Kubeconfig> =>
    parse(await node(`${kubeadm} --client-name ${name}`), { version: '1.1' });
  return Promise.all([generate(ownUser), generate(playerUser)]);
}

export async function writeKubeconfigs(
  directory: DrillDirectory,
  [own, player]: Kubeconfigs,
  apiPort: number,
): Promise<void> {
  const write = (file: string, { clusters: [{ cluster }], users }: Kubeconfig) =>
    writeKubeconfig(
      file,
      { clusters: [{ cluster: { ...cluster, server: `https://127.0.0.1:${apiPort}` } }], users },
      'default',
    );
  await Promise.all([write(adminKubeconfig(directory), own), write(originalPlayerKubeconfig(directory), player)]);
}

export const readKubeconfigs = (directory: DrillDirectory): Kubeconfigs => [
  readKubeconfig(adminKubeconfig(directory)),
  readKubeconfig(originalPlayerKubeconfig(directory)),
];

/** Writes the player's kubeconfig again, which undoes any changes by the previous player. */
export async function writePlayerKubeconfig(directory: DrillDirectory, namespace: string): Promise<void> {
  await writeKubeconfig(playerKubeconfig(directory), readKubeconfig(originalPlayerKubeconfig(directory)), namespace);
}

export function kubeconfigText({ clusters, users }: Kubeconfig, namespace: string): string {
  const name = 'faultdrill';
  return toJson({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: clusters[0].cluster }],
    users: [{ name, user: users[0].user }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    'current-context': name,
  });
}

export async function writeKubeconfig(file: string, config: Kubeconfig, namespace: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFileAtomic(file, kubeconfigText(config, namespace), { mode: 0o600 });
}
