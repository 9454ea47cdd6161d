// The files of a cluster that kubeadm has initialised and that nobody has used. New nodes that get them need no kubeadm.
// Each drill directory saves its own, so no two teams have the same keys.
import { readdirSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type Pod, tolerate } from '../../kube/objects.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import type { Snapshot } from '../baseline/snapshot.ts';
import { type Cluster, nodesIn } from '../cluster.ts';
import { engine } from '../engine.ts';
import type { DrillDirectory } from '../home.ts';
import { type Kubeconfigs, readKubeconfigs } from '../kubeconfig.ts';
import { type ClusterRecord, nodeNames } from '../record.ts';

export interface SavedCluster {
  name: string;
  madeFrom: string;
  at: number;
  /** The nodes' addresses. Their certificates and manifests are valid only for these. */
  addresses: string;
  kubeconfigs: Kubeconfigs;
  objects: Snapshot;
}

export const savedFolder = (directory: DrillDirectory): string => join(directory.path, 'saved');
const folderOf = (directory: DrillDirectory, { nodeCount = 1 }: ClusterRecord): string =>
  join(savedFolder(directory), `${nodeCount}`);

/** Its certificates are valid for a year. */
const mostAgeMs = 30 * 24 * 3600 * 1000;

export function readSavedCluster(directory: DrillDirectory, record: ClusterRecord): SavedCluster | undefined {
  const saved = readRecord<SavedCluster>(join(folderOf(directory, record), 'cluster.json'));
  if (saved?.madeFrom !== record.madeFrom || saved.name !== directory.cluster) return undefined;
  const age = Date.now() - saved.at;
  const isWhole = readdirSync(folderOf(directory, record)).length > (record.nodeCount ?? 1);
  return isWhole && age >= 0 && age < mostAgeMs ? saved : undefined;
}

export const removeSavedClusters = (directory: DrillDirectory): Promise<void> =>
  rm(savedFolder(directory), { recursive: true, force: true });

export function addressesOf(directory: DrillDirectory, { tools, nodeCount }: ClusterRecord): Promise<string> {
  const format = '{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}';
  return engine(tools, ['container', 'inspect', '--format', format, ...nodeNames(directory, nodeCount)]);
}

/** etcd is stopped while its files are copied, so that they agree with each other. They are mostly zeros. */
const pack = `
  copy=$(mktemp -d /var/cache/saved.XXXXXX)
  trap 'rm -rf $copy; pkill -CONT -x etcd || true' EXIT
  pkill -STOP -x etcd || true
  cd /
  files=$(ls -d kind/kubeadm.conf etc/kubernetes etc/cni/net.d var/lib/etcd var/lib/kubelet/pki var/lib/kubelet/*.yaml var/lib/kubelet/*.env 2>/dev/null || true)
  cp --archive --parents --sparse=always $files $copy
  tar --create --sparse --exclude '*.tmp' --directory $copy $files`;

/** Saves a new cluster, whose objects are `objects`, and leaves it as it was. */
export async function saveCluster(cluster: Cluster, objects: Snapshot): Promise<void> {
  const { directory, nodes, madeFrom } = cluster;
  const folder = folderOf(directory, cluster);
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const [addresses] = await Promise.all([
    addressesOf(directory, cluster),
    withPendingPods(cluster, () =>
      Promise.all(nodes.map(({ run }, index) => run(pack, { outputFile: join(folder, `${index}.tar`) }))),
    ),
  ]);
  const saved = {
    name: directory.cluster,
    madeFrom,
    at: Date.now(),
    addresses,
    kubeconfigs: readKubeconfigs(directory),
    objects,
  };
  await writeRecord<SavedCluster>(join(folder, 'cluster.json'), saved);
}

/**
 * While `work` runs, the cluster has no events, and no pod seems to have started. Otherwise a new node would report the
 * saved pods as ready before they are, and then as restarted.
 */
async function withPendingPods({ api, kube, nodes }: Cluster, work: () => Promise<unknown>): Promise<void> {
  const signalKubelets = (signal: string) => Promise.all(nodes.map(({ run }) => run(`pkill -${signal} -x kubelet`)));
  const setStatuses = (pods: Pod[], statusOf: (pod: Pod) => unknown) =>
    Promise.all(
      pods.map((pod) =>
        api(`/api/v1/namespaces/${pod.metadata.namespace}/pods/${pod.metadata.name}/status`, {
          method: 'PATCH',
          body: [{ op: 'replace', path: '/status', value: statusOf(pod) }],
        }).catch(tolerate(404)),
      ),
    );
  await signalKubelets('STOP');
  const [pods, namespaces] = await Promise.all([kube.in('').list('Pod'), kube.list('Namespace')]);
  await Promise.all([
    setStatuses(pods, () => ({ phase: 'Pending' })),
    ...namespaces.map(({ metadata }) => api(`/api/v1/namespaces/${metadata.name}/events`, { method: 'DELETE' })),
  ]);
  await work();
  await setStatuses(pods, ({ status }) => status);
  await signalKubelets('CONT');
}

/** Gives the saved files to nodes that have just booted, and starts their kubelets. */
export async function unpackSavedCluster(directory: DrillDirectory, record: ClusterRecord): Promise<void> {
  const script = 'tar --extract --directory /; systemctl start --no-block kubelet';
  const folder = folderOf(directory, record);
  await Promise.all(
    nodesIn(directory, record).map(({ run }, index) => run(script, { inputFile: join(folder, `${index}.tar`) })),
  );
}
