import { ownAccess } from '../kube/access.ts';
import { type Api, connect } from '../kube/api.ts';
import { kubeOver } from '../kube/client.ts';
import type { Kube } from '../kube/objects.ts';
import { type RunOptions, run } from '../util/run.ts';
import { engine } from './engine.ts';
import type { DrillDirectory } from './home.ts';
import { adminKubeconfig, type ClusterRecord, kubectlEnv, nodeName, nodeNames } from './record.ts';
import type { Tools } from './tools.ts';

/** Runs a shell script as root on the node and returns what it printed. */
export type NodeShell = (script: string, options?: RunOptions) => Promise<string>;

export interface ClusterNode {
  name: string;
  run: NodeShell;
}

/** An existing cluster, with clients that use faultdrill's own identity. */
export interface Cluster extends ClusterRecord {
  directory: DrillDirectory;
  api: Api;
  kube: Kube;
  /** The control plane's node. */
  node: NodeShell;
  /** Every node. The control plane's is first. */
  nodes: ClusterNode[];
  kubectl(args: string[], input?: string): Promise<string>;
}

export function nodeShell(directory: DrillDirectory, tools: Tools, name = nodeName(directory)): NodeShell {
  return (script, options) => engine(tools, ['exec', '--interactive', name, 'sh', '-ec', script], options);
}

export const nodesIn = (directory: DrillDirectory, { tools, nodeCount }: ClusterRecord): ClusterNode[] =>
  nodeNames(directory, nodeCount).map((name) => ({ name, run: nodeShell(directory, tools, name) }));

export async function attach(directory: DrillDirectory, record: ClusterRecord): Promise<Cluster> {
  const api = connect(ownAccess(adminKubeconfig(directory)));
  const env = kubectlEnv(directory, adminKubeconfig(directory));
  return {
    ...record,
    directory,
    api,
    kube: kubeOver(api),
    node: nodeShell(directory, record.tools),
    nodes: nodesIn(directory, record),
    kubectl: (args, input) => run(record.tools.kubectl, args, { env, input }),
  };
}
