import { join } from 'node:path';
import { readRecord, writeRecord } from '../util/stored.ts';
import type { DrillDirectory } from './home.ts';
import type { Tools } from './supplies/supply.ts';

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

export const nodeName = (directory: DrillDirectory): string => `${directory.cluster}-control-plane`;
export const terminalName = (directory: DrillDirectory): string => `${directory.cluster}.terminal`;
export const clusterFolder = (directory: DrillDirectory): string => join(directory.path, 'cluster');
export const playerKubeconfig = (directory: DrillDirectory): string => join(directory.path, 'kubeconfig');
export const ownKubeconfig = (directory: DrillDirectory): string => join(clusterFolder(directory), 'kubeconfig');

const file = (directory: DrillDirectory): string => join(clusterFolder(directory), 'cluster.json');
export const readCluster = (directory: DrillDirectory): ClusterRecord | undefined => readRecord(file(directory));
/** Written before the cluster is made, so that `down` finds even half of one. */
export const writeCluster = (directory: DrillDirectory, record: ClusterRecord): Promise<void> =>
  writeRecord(file(directory), record);

/** Keeps kubectl to the given kubeconfig, and away from ~/.kube. */
export function kubectlEnv(directory: DrillDirectory, kubeconfig: string): Record<string, string> {
  return { KUBECONFIG: kubeconfig, KUBECACHEDIR: join(clusterFolder(directory), 'kubectl-cache'), KUBERC: 'off' };
}
