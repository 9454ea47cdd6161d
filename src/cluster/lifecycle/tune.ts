import { unfinished } from '../../kube/rollout.ts';
import { waitFor } from '../../util/poll.ts';
import type { Cluster } from '../cluster.ts';

/** Runs one CoreDNS replica with a fast readiness probe. Drills restart it, and a second would only use memory. */
export async function tuneDns(cluster: Cluster, corefile?: string): Promise<void> {
  const system = cluster.kube.in('kube-system');
  if (corefile) await system.patch('ConfigMap', 'coredns', { data: { Corefile: corefile } });
  // Bypass the API server's ClusterIP. CoreDNS may start before kube-proxy, and that connection would hang for 30 s.
  const env = [
    { name: 'KUBERNETES_SERVICE_HOST', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } },
    { name: 'KUBERNETES_SERVICE_PORT', value: '6443' },
  ];
  const containers = [{ name: 'coredns', env, readinessProbe: { periodSeconds: 1 } }];
  // The address above is that of the pod's own node, so the pod must run beside the API server.
  const nodeSelector = cluster.nodes.length > 1 ? { 'node-role.kubernetes.io/control-plane': '' } : undefined;
  await patchSpec(cluster, 'deployments/coredns', { replicas: 1, template: { spec: { containers, nodeSelector } } });
}

/** Gives kube-proxy a CPU request. kubeadm sets none, so on a busy node a player's fix would be slow to take effect. */
export function tuneProxy(cluster: Cluster): Promise<unknown> {
  const containers = [{ name: 'kube-proxy', resources: { requests: { cpu: '50m' } } }];
  return patchSpec(cluster, 'daemonsets/kube-proxy', { template: { spec: { containers } } });
}

/** `tuneProxy` replaces one pod after the other. A node's old rules stay meanwhile, so they do not show that it is done. */
export async function awaitProxy({ kube }: Cluster, seconds: number): Promise<void> {
  const obstacle = async () => {
    const daemonSet = await kube.in('kube-system').get('DaemonSet', 'kube-proxy');
    return daemonSet ? unfinished(daemonSet) : 'its DaemonSet does not exist';
  };
  await waitFor('kube-proxy to run on every node', obstacle, seconds);
}

const patchSpec = ({ api }: Cluster, path: string, spec: object): Promise<unknown> =>
  api(`/apis/apps/v1/namespaces/kube-system/${path}`, { method: 'PATCH', strategic: true, body: { spec } });
