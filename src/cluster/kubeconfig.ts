import { mkdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { parse } from 'yaml';
import { toJson } from '../util/text.ts';
import { playerUser } from './audit.ts';
import type { NodeShell } from './cluster.ts';
import type { DrillDirectory } from './home.ts';
import { adminKubeconfig, clusterFolder, playerKubeconfig } from './record.ts';

export interface Kubeconfig {
  clusters: [{ cluster: object }];
  users: [{ user: object }];
}

/** kind would edit ~/.kube/config if it were not given this file. */
export const kindKubeconfig = (directory: DrillDirectory): string => join(clusterFolder(directory), 'kind-kubeconfig');
const originalPlayerKubeconfig = (directory: DrillDirectory): string =>
  join(clusterFolder(directory), 'player-kubeconfig');

/** Creates a kubeconfig for faultdrill and one for the player. Both use system:masters, which RBAC cannot lock out. */
export async function createKubeconfigs(directory: DrillDirectory, node: NodeShell, apiPort: number): Promise<void> {
  const kubeadm = 'kubeadm kubeconfig user --config /kind/kubeadm.conf --org system:masters';
  const create = async (name: string, file: string) => {
    const generated: Kubeconfig = parse(await node(`${kubeadm} --client-name ${name}`), { version: '1.1' });
    await writeKubeconfig(
      file,
      {
        clusters: [{ cluster: { ...generated.clusters[0].cluster, server: `https://127.0.0.1:${apiPort}` } }],
        users: generated.users,
      },
      'default',
    );
  };
  await Promise.all([
    create('faultdrill', adminKubeconfig(directory)),
    create(playerUser, originalPlayerKubeconfig(directory)),
  ]);
}

/** Writes the player's kubeconfig again, which undoes any changes by the previous player. */
export async function writePlayerKubeconfig(directory: DrillDirectory, namespace: string): Promise<void> {
  await writeKubeconfig(
    playerKubeconfig(directory),
    JSON.parse(await readFile(originalPlayerKubeconfig(directory), 'utf8')),
    namespace,
  );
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
