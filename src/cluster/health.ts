import { isReady, type Kube, type NodeObject } from '../kube/objects.ts';
import { unfinished } from '../kube/rollout.ts';
import { scaled } from '../util/deadline.ts';
import type { Cluster } from './cluster.ts';

/** Returns why a node cannot run pods, or undefined if all can. */
async function whyNodeIsNotReady(kube: Kube, components: string[]): Promise<string | undefined> {
  const [nodes, pods] = await Promise.all([kube.list('Node'), kube.in('kube-system').list('Pod')]);
  // The cluster sets these taints while something is wrong with a node.
  const isTainted = ({ spec }: NodeObject) => JSON.stringify(spec?.taints ?? []).includes('"node.kubernetes.io/');
  if (nodes.length === 0 || nodes.some((node) => !isReady(node) || isTainted(node))) return 'a node is not Ready';
  const isRunning = (component: string) =>
    pods.some((pod) => pod.metadata.name.startsWith(component) && pod.status?.phase === 'Running');
  const missing = components.find((component) => !isRunning(component));
  return missing && `${missing} is not running`;
}

/** Returns why a node or kube-system is not ready, or undefined if all are. */
export async function whySystemIsNotReady(
  kube: Kube,
  components = ['kube-proxy', 'kube-scheduler', 'kube-controller-manager'],
): Promise<string | undefined> {
  const system = kube.in('kube-system');
  const [node, dns, deployments] = await Promise.all([
    whyNodeIsNotReady(kube, components),
    system.list('Pod', { 'k8s-app': 'kube-dns' }),
    system.list('Deployment'),
  ]);
  return node ?? (dns.some(isReady) ? deployments.map(unfinished).find(Boolean) : 'CoreDNS is not ready');
}

/** The pod network gives each node a route to the pods of every other node. */
export async function whyRoutesAreMissing({ nodes }: Cluster): Promise<string | undefined> {
  const counts = await Promise.all(nodes.map(({ run }) => run("ip route | grep -c '^10\\.244\\..* via ' || true")));
  const lacking = nodes.find((_node, index) => Number(counts[index]) < nodes.length - 1);
  return lacking && `${lacking.name} has no route to the pods of another node`;
}

export const nodeTrafficCure = "Check that the firewall lets the engine's containers reach each other, then try again.";

/** CoreDNS runs on one node, so a connection from each node includes some that cross the engine's network. */
export async function whyPodsAreUnreachable({ nodes }: Cluster): Promise<string | undefined> {
  const connect = `timeout ${scaled(2)} bash -c '</dev/tcp/10.96.0.10/53'`;
  const results = await Promise.allSettled(nodes.map(({ run }) => run(connect)));
  const failed = nodes.find((_node, index) => results[index]?.status === 'rejected');
  return failed && `${failed.name} cannot connect to CoreDNS's pod`;
}
