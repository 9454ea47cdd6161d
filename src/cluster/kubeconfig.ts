import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { parse } from 'yaml';
import { player } from './audit.ts';
import type { NodeShell } from './cluster.ts';
import type { Slot } from './home.ts';
import { clusterFolder, ownKubeconfig, playerKubeconfig } from './record.ts';

interface Kubeconfig {
  clusters: [{ cluster: object }];
  users: [{ user: object }];
}

/** kind would edit ~/.kube/config if it were not given this file. */
export const kindKubeconfig = (slot: Slot): string => join(clusterFolder(slot), 'kind-kubeconfig');
const issuedToPlayer = (slot: Slot): string => join(clusterFolder(slot), 'player-kubeconfig');

/** Issues one identity to faultdrill and one to the player, in a group that no edit to RBAC can lock out. */
export async function issueIdentities(slot: Slot, node: NodeShell): Promise<void> {
  const reach: Kubeconfig = parse(await readFile(kindKubeconfig(slot), 'utf8'));
  const kubeadm = 'kubeadm kubeconfig user --config /kind/kubeadm.conf --org system:masters';
  const issue = async (name: string, file: string) => {
    const issued: Kubeconfig = parse(await node(`${kubeadm} --client-name ${name}`));
    await write(file, { clusters: reach.clusters, users: issued.users }, 'default');
  };
  await Promise.all([issue('faultdrill', ownKubeconfig(slot)), issue(player, issuedToPlayer(slot))]);
}

/** Writes the player's kubeconfig afresh, whatever the last player did to it. */
export async function handOver(slot: Slot, namespace: string): Promise<void> {
  await write(playerKubeconfig(slot), parse(await readFile(issuedToPlayer(slot), 'utf8')), namespace);
}

function write(file: string, { clusters, users }: Kubeconfig, namespace: string): Promise<void> {
  const name = 'faultdrill';
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: clusters[0].cluster }],
    users: [{ name, user: users[0].user }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    'current-context': name,
  };
  return writeFileAtomic(file, JSON.stringify(config, null, 2), { mode: 0o600 });
}
