// Says which of the app's workloads tried to leave the cluster.
import { pathOf } from '../catalogue/adopted/objects.ts';
import type { DrillDirectory } from '../cluster/home.ts';
import { readAttempts } from '../cluster/lifecycle/isolate.ts';
import { readCluster } from '../cluster/record.ts';
import { openEnvironment } from '../environment/open.ts';
import { createsPods } from '../kube/kinds.ts';
import type { KubeObject, Pod } from '../kube/objects.ts';
import { ownerOf } from '../kube/workload.ts';

export interface Blocked {
  /** Such as `shop/Job/migrate`. It is null if the pod is gone. */
  workload: string | null;
  /** ADDRESS:PORT, or a host's name. */
  address: string;
}

export async function readBlocked(directory: DrillDirectory, objects: KubeObject[], since: Date): Promise<Blocked[]> {
  const environment = readCluster(directory)?.isolated ? await openEnvironment(directory) : undefined;
  if (!environment?.node) return [];
  const { node, kube, api } = environment;
  const [attempts, pods] = await Promise.all([readAttempts({ node, kube, api }, since), kube.in('').list('Pod')]);
  const workloadOf = (pod: Pod) => {
    const owner = ownerOf(pod) ?? pod.metadata.name;
    // A CronJob adds the time to the names of its Jobs.
    const isOwner = ({ kind, metadata }: KubeObject) =>
      metadata.namespace === pod.metadata.namespace &&
      metadata.name === (kind === 'CronJob' ? owner.replace(/-\d+$/, '') : owner);
    return objects.filter((object) => createsPods(object) && isOwner(object)).map(pathOf);
  };
  const found = attempts.flatMap(({ from, to: address }): Blocked[] => {
    const senders = pods.filter(({ status }) => status?.podIP === from);
    return senders.length === 0
      ? [{ workload: null, address }]
      : senders.flatMap(workloadOf).map((workload) => ({ workload, address }));
  });
  return [...new Map(found.map((each) => [JSON.stringify(each), each])).values()];
}
