import { isReady, type Kube } from '../kit/objects.ts';
import { unfinished } from '../kit/rollout.ts';

/** What keeps the cluster's own parts from being ready, if anything. */
export async function systemObstacle(kube: Kube): Promise<string | undefined> {
  const system = kube.in('kube-system');
  const [nodes, pods, deployments] = await Promise.all([
    kube.list('Node'),
    system.list('Pod'),
    system.list('Deployment'),
  ]);
  if (!nodes.some(isReady)) return 'the node is not Ready';
  for (const part of ['kube-proxy', 'kube-scheduler', 'kube-controller-manager']) {
    const running = pods.some((pod) => pod.metadata.name.startsWith(part) && pod.status?.phase === 'Running');
    if (!running) return `${part} is not running`;
  }
  if (!pods.some((pod) => pod.metadata.name.startsWith('coredns') && isReady(pod))) return 'CoreDNS is not ready';
  return deployments.map(unfinished).find(Boolean);
}
