import { join } from 'node:path';
import { readRecord, writeRecord } from '../util/stored.ts';
import type { DrillDirectory } from './home.ts';
import type { Tools } from './tools.ts';

/** The NodePort that every cluster publishes on the host's loopback. */
export const nodePort = 30000;

export interface ClusterRecord {
  tools: Tools;
  /** A digest of the cluster's images and configuration. The cluster is replaced when the digest changes. */
  madeFrom: string;
  /** The state folder of the home that created it. The cluster's name depends on that path. */
  home?: string;
  /** The host port that forwards to `nodePort`. */
  hostPort: number;
  /** Set if the cluster was created without the speed-ups. See plain.ts. */
  plain?: boolean;
  /** How many nodes it has, the control plane's included. The default is 1. */
  nodeCount?: number;
  /** Set if nothing can leave it. See lifecycle/isolate.ts. */
  isolated?: boolean;
}

export const nodeName = (directory: DrillDirectory): string => `${directory.cluster}-control-plane`;

/** The names of the nodes and of their containers, as kind chooses them. The control plane's node is first. */
export const nodeNames = ({ cluster }: Pick<DrillDirectory, 'cluster'>, count = 1): string[] =>
  Array.from({ length: count }, (_node, index) =>
    index === 0 ? `${cluster}-control-plane` : `${cluster}-worker${index > 1 ? index : ''}`,
  );

export const terminalName = (directory: DrillDirectory): string => `${directory.cluster}.terminal`;
export const sidecarName = (directory: DrillDirectory): string => `${directory.cluster}.sidecar`;
export const clusterFolder = (directory: DrillDirectory): string => join(directory.path, 'cluster');
export const playerKubeconfig = (directory: DrillDirectory): string => join(directory.path, 'kubeconfig');
export const adminKubeconfig = (directory: DrillDirectory): string => join(clusterFolder(directory), 'kubeconfig');

const file = (directory: DrillDirectory): string => join(clusterFolder(directory), 'cluster.json');
export const readCluster = (directory: DrillDirectory): ClusterRecord | undefined => readRecord(file(directory));
/** Call this before creating the cluster, so that `down` also finds a partly created one. */
export const writeCluster = (directory: DrillDirectory, record: ClusterRecord): Promise<void> =>
  writeRecord(file(directory), record);

/** Variables that make kubectl use the given kubeconfig and nothing in ~/.kube. */
export function kubectlEnv(directory: DrillDirectory, kubeconfig: string): Record<string, string> {
  return { KUBECONFIG: kubeconfig, KUBECACHEDIR: join(clusterFolder(directory), 'kubectl-cache'), KUBERC: 'off' };
}
