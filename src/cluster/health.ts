import { isReady, type Kube } from '../kube/objects.ts';
import { unfinished } from '../kube/rollout.ts';

/** Returns why the node cannot run pods, or undefined if it can. */
async function whyNodeIsNotReady(kube: Kube, components: string[]): Promise<string | undefined> {
  const [nodes, pods] = await Promise.all([kube.list('Node'), kube.in('kube-system').list('Pod')]);
  if (!nodes.some((node) => isReady(node) && !node.spec?.taints?.length)) return 'the node is not Ready';
  const isRunning = (component: string) =>
    pods.some((pod) => pod.metadata.name.startsWith(component) && pod.status?.phase === 'Running');
  const missing = components.find((component) => !isRunning(component));
  return missing && `${missing} is not running`;
}

/** Returns why the node or kube-system is not ready, or undefined if both are. */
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
