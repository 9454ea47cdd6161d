import { join } from 'node:path';
import type { Slot } from './home.ts';
import { readRecord, writeRecord } from './stored.ts';
import type { Tools } from './supply.ts';

/** The NodePort that every cluster publishes on the host's loopback. */
export const nodePort = 30000;

export interface ClusterRecord {
  tools: Tools;
  /** What the cluster was made from. A cluster made from anything else is replaced. */
  madeFrom: string;
  /** Where `nodePort` is on the host. */
  hostPort: number;
  /** Set if it was made without the speed-ups. */
  plain?: boolean;
}

export const nodeName = (slot: Slot): string => `${slot.cluster}-control-plane`;
export const terminalName = (slot: Slot): string => `${slot.cluster}.terminal`;
export const clusterFolder = (slot: Slot): string => join(slot.folder, 'cluster');
export const playerKubeconfig = (slot: Slot): string => join(slot.folder, 'kubeconfig');
export const ownKubeconfig = (slot: Slot): string => join(clusterFolder(slot), 'kubeconfig');

const file = (slot: Slot): string => join(clusterFolder(slot), 'cluster.json');
export const readCluster = (slot: Slot): ClusterRecord | undefined => readRecord(file(slot));
/** Written before the cluster is made, so that `down` finds even half of one. */
export const writeCluster = (slot: Slot, record: ClusterRecord): Promise<void> => writeRecord(file(slot), record);

/** Keeps kubectl to the given kubeconfig, and away from ~/.kube. */
export function kubectlEnv(slot: Slot, kubeconfig: string): Record<string, string> {
  return { KUBECONFIG: kubeconfig, KUBECACHEDIR: join(clusterFolder(slot), 'kubectl-cache'), KUBERC: 'off' };
}
