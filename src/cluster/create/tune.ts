import type { Cluster } from '../cluster.ts';

/** One replica that is quick to be ready: drills restart it, and a second would only cost memory. */
export async function tuneDns(cluster: Cluster, corefile?: string): Promise<void> {
  const system = cluster.kube.in('kube-system');
  if (corefile) await system.patch('ConfigMap', 'coredns', { data: { Corefile: corefile } });
  // It may start before kube-proxy, and a connection to the API's ClusterIP made then hangs for 30 s.
  const env = [
    { name: 'KUBERNETES_SERVICE_HOST', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } },
    { name: 'KUBERNETES_SERVICE_PORT', value: '6443' },
  ];
  const containers = [{ name: 'coredns', env, readinessProbe: { periodSeconds: 1 } }];
  await amend(cluster, 'deployments/coredns', { replicas: 1, template: { spec: { containers } } });
}

/** kubeadm requests nothing for it, so on a busy node it would be the last to run, and a fix slow to take effect. */
export function tuneProxy(cluster: Cluster): Promise<unknown> {
  const containers = [{ name: 'kube-proxy', resources: { requests: { cpu: '50m' } } }];
  return amend(cluster, 'daemonsets/kube-proxy', { template: { spec: { containers } } });
}

const amend = ({ api }: Cluster, path: string, spec: object): Promise<unknown> =>
  api(`/apis/apps/v1/namespaces/kube-system/${path}`, { method: 'PATCH', strategic: true, body: { spec } });
