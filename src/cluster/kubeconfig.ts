import { mkdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { parse } from 'yaml';
import { toJson } from '../util/text.ts';
import { player } from './audit.ts';
import type { NodeShell } from './cluster.ts';
import type { DrillDirectory } from './home.ts';
import { clusterFolder, ownKubeconfig, playerKubeconfig } from './record.ts';

export interface Kubeconfig {
  clusters: [{ cluster: object }];
  users: [{ user: object }];
}

/** kind would edit ~/.kube/config if it were not given this file. */
export const kindKubeconfig = (directory: DrillDirectory): string => join(clusterFolder(directory), 'kind-kubeconfig');
const issuedToPlayer = (directory: DrillDirectory): string => join(clusterFolder(directory), 'player-kubeconfig');

/** Issues one identity to faultdrill and one to the player, in a group that no edit to RBAC can lock out. */
export async function issueIdentities(directory: DrillDirectory, node: NodeShell, apiPort: number): Promise<void> {
  const kubeadm = 'kubeadm kubeconfig user --config /kind/kubeadm.conf --org system:masters';
  const issue = async (name: string, file: string) => {
    const issued: Kubeconfig = parse(await node(`${kubeadm} --client-name ${name}`));
    await writeKubeconfig(
      file,
      {
        clusters: [{ cluster: { ...issued.clusters[0].cluster, server: `https://127.0.0.1:${apiPort}` } }],
        users: issued.users,
      },
      'default',
    );
  };
  await Promise.all([issue('faultdrill', ownKubeconfig(directory)), issue(player, issuedToPlayer(directory))]);
}

/** Writes the player's kubeconfig afresh, whatever the last player did to it. */
export async function writePlayerKubeconfig(directory: DrillDirectory, namespace: string): Promise<void> {
  await writeKubeconfig(
    playerKubeconfig(directory),
    parse(await readFile(issuedToPlayer(directory), 'utf8')),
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
