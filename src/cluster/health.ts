import { isReady, type Kube } from '../kube/objects.ts';
import { unfinished } from '../kube/rollout.ts';

/** What keeps the node from running pods, if anything. */
async function nodeObstacle(kube: Kube, parts: string[]): Promise<string | undefined> {
  const [nodes, pods] = await Promise.all([kube.list('Node'), kube.in('kube-system').list('Pod')]);
  if (!nodes.some((node) => isReady(node) && !node.spec?.taints?.length)) return 'the node is not Ready';
  const isRunning = (part: string) =>
    pods.some((pod) => pod.metadata.name.startsWith(part) && pod.status?.phase === 'Running');
  const absent = parts.find((part) => !isRunning(part));
  return absent && `${absent} is not running`;
}

/** What keeps the cluster's own parts from being ready, if anything. */
export async function systemObstacle(
  kube: Kube,
  parts = ['kube-proxy', 'kube-scheduler', 'kube-controller-manager'],
): Promise<string | undefined> {
  const system = kube.in('kube-system');
  const [node, dns, deployments] = await Promise.all([
    nodeObstacle(kube, parts),
    system.list('Pod', { 'k8s-app': 'kube-dns' }),
    system.list('Deployment'),
  ]);
  return node ?? (dns.some(isReady) ? deployments.map(unfinished).find(Boolean) : 'CoreDNS is not ready');
}
