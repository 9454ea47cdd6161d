import getPort from 'get-port';
import { digest } from '../kit/digest.ts';
import { poll, waitFor } from '../kit/poll.ts';
import { messageOf } from '../kit/problem.ts';
import { auditFolder, auditPolicy } from './audit.ts';
import { recordBaseline } from './baseline/baseline.ts';
import { attach, type Cluster, nodeShell } from './cluster.ts';
import { kindConfig } from './config.ts';
import { kind } from './engine.ts';
import { systemObstacle } from './health.ts';
import type { Slot } from './home.ts';
import { issueIdentities, kindKubeconfig } from './kubeconfig.ts';
import { loadImages } from './load.ts';
import { type ClusterRecord, nodePort, writeCluster } from './record.ts';
import { removeCluster } from './remove.ts';
import type { Stock } from './supply.ts';

export const madeFrom = (stock: Stock): string =>
  digest(JSON.stringify([stock.tools.supply, stock.nodeImage, kindConfig(0, 0, stock.etcdTag), auditPolicy]));

/** Makes the slot's cluster, in place of any that it has. The baseline is written last, and marks it as whole. */
export async function createCluster(slot: Slot, stock: Stock): Promise<Cluster> {
  try {
    return await createOn(slot, stock, slot.unattended ? undefined : nodePort);
  } catch (error) {
    // A port that was free can be taken before the engine binds it, as when two drills start together.
    if (!/address already in use|port is already allocated/.test(messageOf(error))) throw error;
    return createOn(slot, stock, undefined);
  }
}

async function createOn(slot: Slot, stock: Stock, preferredPort: number | undefined): Promise<Cluster> {
  await removeCluster(slot, stock.tools);
  const hostPort = await getPort({ port: preferredPort });
  const record = { tools: stock.tools, madeFrom: madeFrom(stock), hostPort };
  await writeCluster(slot, record);

  await boot(slot, stock, record);
  const cluster = await attach(slot, record);
  await Promise.all([
    // On a new cluster a ready CoreDNS shows that the control plane works, seconds before its own pods say so.
    waitFor('the cluster to be ready', () => systemObstacle(cluster.kube, []), 180, 100),
    waitFor('kube-proxy to write its rules', () => cluster.node(askThroughService).then(() => undefined), 180),
  ]);
  await recordBaseline(cluster);
  return cluster;
}

/** kube-proxy refuses by ICMP. Past the kernel's limit of six in a burst, a refusal would show as a timeout. */
const promptRefusals = 'echo 0 >/proc/sys/net/ipv4/icmp_ratelimit || true';

const askThroughService = 'curl --silent --insecure --fail --max-time 0.7 https://10.96.0.1/livez';

async function boot(slot: Slot, stock: Stock, record: ClusterRecord): Promise<void> {
  const [node, apiPort] = [nodeShell(slot, stock.tools), await getPort()];
  const args = ['--name', slot.cluster, '--image', stock.nodeImage, '--kubeconfig', kindKubeconfig(slot)];
  const input = JSON.stringify(kindConfig(record.hostPort, apiPort, stock.etcdTag));
  let ended = false;
  // Without --retain, a kind that outlived a killed faultdrill would fail, and delete the cluster that took its name.
  const created = kind(stock.tools, ['create', 'cluster', '--retain', ...args, '--config', '-'], {
    input,
    seconds: 600,
  }).finally(() => (ended = true));

  /** Each step is tried until kind has got far enough for it. A failure after kind has ended is a real one. */
  const once = async (everyMs: number, step: () => Promise<unknown>): Promise<void> => {
    const attempt = async () => {
      const isLast = ended;
      return step().then(
        () => true,
        (error) => (isLast ? Promise.reject(error) : false),
      );
    };
    await poll(attempt, Boolean, { seconds: Infinity, everyMs });
  };
  const furnish = async () => {
    // Writing the policy in, where a mount is usual, spares every engine's own rules on what may be mounted.
    // An API server that starts before it is there is restarted by the kubelet.
    const script = `${promptRefusals}; mkdir -p ${auditFolder}; cat >${auditFolder}/policy.json; ${until('-S /run/containerd/containerd.sock')}`;
    await once(400, () => node(script, { input: JSON.stringify(auditPolicy) }));
    await loadImages(node, [stock.images.app, stock.images.toolbox]);
    await once(400, () => node(until('-e /etc/kubernetes/admin.conf')));
    await issueIdentities(slot, node, apiPort);
    const cluster = await attach(slot, record);
    await Promise.all([once(100, () => tuneDns(cluster, stock.corefile)), once(100, () => tuneProxy(cluster))]);
  };
  const results = await Promise.allSettled([created, furnish()]);
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}

const until = (test: string): string => `timeout 5 sh -c 'until test ${test}; do sleep 0.1; done'`;

/** One replica that is quick to be ready: drills restart it, and a second would only cost memory. */
async function tuneDns(cluster: Cluster, corefile?: string): Promise<void> {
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
function tuneProxy(cluster: Cluster): Promise<unknown> {
  const containers = [{ name: 'kube-proxy', resources: { requests: { cpu: '50m' } } }];
  return amend(cluster, 'daemonsets/kube-proxy', { template: { spec: { containers } } });
}

const amend = ({ api }: Cluster, path: string, spec: object): Promise<unknown> =>
  api(`/apis/apps/v1/namespaces/kube-system/${path}`, { method: 'PATCH', strategic: true, body: { spec } });
