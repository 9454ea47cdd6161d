import { ownAccess } from '../kube/access.ts';
import { type Api, connect } from '../kube/api.ts';
import { kubeOver } from '../kube/client.ts';
import type { Kube } from '../kube/objects.ts';
import { type RunOptions, run } from '../util/run.ts';
import { engine } from './engine.ts';
import type { DrillDirectory } from './home.ts';
import { adminKubeconfig, type ClusterRecord, kubectlEnv, nodeName } from './record.ts';
import type { Tools } from './tools.ts';

/** Runs a shell script as root on the node and returns what it printed. */
export type NodeShell = (script: string, options?: RunOptions) => Promise<string>;

/** An existing cluster, with clients that use faultdrill's own identity. */
export interface Cluster extends ClusterRecord {
  directory: DrillDirectory;
  api: Api;
  kube: Kube;
  node: NodeShell;
  kubectl(args: string[], input?: string): Promise<string>;
}

export function nodeShell(directory: DrillDirectory, tools: Tools): NodeShell {
  return (script, options) =>
    engine(tools, ['exec', '--interactive', nodeName(directory), 'sh', '-ec', script], options);
}

export async function attach(directory: DrillDirectory, record: ClusterRecord): Promise<Cluster> {
  const api = connect(ownAccess(adminKubeconfig(directory)));
  const env = kubectlEnv(directory, adminKubeconfig(directory));
  return {
    ...record,
    directory,
    api,
    kube: kubeOver(api),
    node: nodeShell(directory, record.tools),
    kubectl: (args, input) => run(record.tools.kubectl, args, { env, input }),
  };
}
