import { mkdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { parse } from 'yaml';
import { toJson } from '../kit/text.ts';
import { player } from './audit.ts';
import type { NodeShell } from './cluster.ts';
import type { Slot } from './home.ts';
import { clusterFolder, ownKubeconfig, playerKubeconfig } from './record.ts';

export interface Kubeconfig {
  clusters: [{ cluster: object }];
  users: [{ user: object }];
}

/** kind would edit ~/.kube/config if it were not given this file. */
export const kindKubeconfig = (slot: Slot): string => join(clusterFolder(slot), 'kind-kubeconfig');
const issuedToPlayer = (slot: Slot): string => join(clusterFolder(slot), 'player-kubeconfig');

/** Issues one identity to faultdrill and one to the player, in a group that no edit to RBAC can lock out. */
export async function issueIdentities(slot: Slot, node: NodeShell, apiPort: number): Promise<void> {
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
  await Promise.all([issue('faultdrill', ownKubeconfig(slot)), issue(player, issuedToPlayer(slot))]);
}

/** Writes the player's kubeconfig afresh, whatever the last player did to it. */
export async function handOver(slot: Slot, namespace: string): Promise<void> {
  await writeKubeconfig(playerKubeconfig(slot), parse(await readFile(issuedToPlayer(slot), 'utf8')), namespace);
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
