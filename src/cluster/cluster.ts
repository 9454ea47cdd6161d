import type { Kube } from '../kit/objects.ts';
import { ownAccess } from '../kube/access.ts';
import { type Api, connect } from '../kube/api.ts';
import { kubeOver } from '../kube/client.ts';
import { engine } from './engine.ts';
import type { Slot } from './home.ts';
import { type ClusterRecord, kubectlEnv, nodeName, ownKubeconfig } from './record.ts';
import { type RunOptions, run } from './run.ts';
import type { Tools } from './supply.ts';

/** Runs a shell script as root on the node and returns what it printed. */
export type NodeShell = (script: string, options?: RunOptions) => Promise<string>;

/** A cluster that exists, reached under faultdrill's own identity. */
export interface Cluster extends ClusterRecord {
  slot: Slot;
  api: Api;
  kube: Kube;
  node: NodeShell;
  kubectl(args: string[], input?: string): Promise<string>;
}

export function nodeShell(slot: Slot, tools: Tools): NodeShell {
  return (script, options) => engine(tools, ['exec', '--interactive', nodeName(slot), 'sh', '-ec', script], options);
}

export async function attach(slot: Slot, record: ClusterRecord): Promise<Cluster> {
  const api = connect(ownAccess(ownKubeconfig(slot)));
  const env = kubectlEnv(slot, ownKubeconfig(slot));
  return {
    ...record,
    slot,
    api,
    kube: kubeOver(api),
    node: nodeShell(slot, record.tools),
    kubectl: (args, input) => run(record.tools.kubectl, args, { env, input }),
  };
}
