// Compares the objects that the cluster had when it was new with what they are now.
import type { Fault } from '../../../src/api/fault.ts';
import { isSubset } from '../../../src/api/subset.ts';
import { listMetadata } from '../../../src/cluster/baseline/snapshot.ts';
import { isWorkload } from '../../../src/kube/kinds.ts';
import { type KubeObject, type Labels, type NodeObject, pluralOf, tolerate } from '../../../src/kube/objects.ts';
import { type ClusterContext, mayBeRepaired, type OwnCluster } from '../desired.ts';
import { type Objection, objectTo, refTo } from '../difference.ts';

export const describeObject = ({ kind, metadata: { name, namespace } }: KubeObject): string =>
  `${kind} ${name}${namespace ? ` in namespace ${namespace}` : ''}`;

/** The cluster renews or removes these by itself. */
const isShortLived = ({ kind, metadata }: KubeObject): boolean =>
  ['Lease', 'CSINode', 'Pod', 'ControllerRevision'].includes(kind) || metadata.name.startsWith('bootstrap-token-');

/** The `components` guard judges the cluster's workloads, by whether they run. */
export async function objectDifferences(
  { api }: ClusterContext,
  { baseline }: OwnCluster,
  faults: Fault[],
): Promise<Objection[]> {
  const originals = Object.entries(baseline().objects).filter(
    ([, object]) => !isShortLived(object) && !isWorkload(object) && !mayBeRepaired(faults, object),
  );
  const resources = new Map(
    originals.map(([, { apiVersion, kind, metadata }]) => [
      `${apiVersion} ${kind}`,
      { apiVersion, kind, plural: pluralOf(kind), namespaced: Boolean(metadata.namespace), verbs: [] },
    ]),
  );
  const listed = await listMetadata(api, [...resources.values()]);
  const versions = new Map(listed.map(({ path, metadata }) => [path, metadata.resourceVersion]));
  const written = originals.filter(([path, { metadata }]) => versions.get(path) !== metadata.resourceVersion);
  const found = written.map(async ([path, original]) => {
    const live = await api<KubeObject>(path).catch(tolerate(404));
    const object = (path: string[], what: string) =>
      objectTo(refTo(original), path, `${describeObject(original)} belongs to the cluster, and it ${what}.`);
    if (!live || live.metadata.deletionTimestamp) return object([], 'is gone');
    if (live.kind === 'Node') return nodeDifferences(live, original);
    return isKept(live, original) ? [] : object(['content'], 'was changed');
  });
  return (await Promise.all(found)).flat();
}

function isKept(live: KubeObject, { metadata, status: _status, ...content }: KubeObject): boolean {
  if (!isSubset(live.metadata.labels ?? {}, metadata.labels)) return false;
  // The controller fills in the rules of an aggregated ClusterRole.
  if (content.aggregationRule) return true;
  if (live.kind !== 'ConfigMap') return isSubset(live, content);
  // New lines are allowed, such as one that makes CoreDNS log its queries.
  const linesOf = (text = '') => text.split('\n').map((line) => line.trim());
  return Object.entries((content.data ?? {}) as Labels).every(([key, text]) => {
    const now = new Set(['', ...linesOf((live.data as Labels | undefined)?.[key])]);
    return linesOf(text).every((line) => now.has(line));
  });
}

function nodeDifferences({ metadata: { name, labels }, spec }: NodeObject, original: NodeObject): Objection[] {
  const taintsOf = (taints: { key?: string; effect?: string }[] = []) =>
    taints
      // The cluster sets and removes these taints itself.
      .filter(({ key, effect }) => !key?.startsWith('node.kubernetes.io/') && effect !== 'PreferNoSchedule')
      .map(({ key, effect }) => `${key}:${effect}`);
  const [now, before] = [taintsOf(spec?.taints), taintsOf(original.spec?.taints)];
  const lostLabels = Object.keys(original.metadata.labels ?? {}).filter((key) => labels?.[key] === undefined);
  const object = (path: string[], what: string, values = {}) =>
    objectTo(refTo(original), path, `Node ${name} ${what}.`, values);
  return [
    ...(spec?.unschedulable ? [object(['unschedulable'], 'is cordoned, so no new pod can start on it')] : []),
    ...now
      .filter((taint) => !before.includes(taint))
      .map((after) => object(['taints'], `has the new taint ${after}`, { after })),
    ...before
      .filter((taint) => !now.includes(taint))
      .map((before) => object(['taints'], `has lost the taint ${before}`, { before })),
    ...lostLabels.map((key) => object(['labels', key], `has lost the label ${key}`)),
  ];
}
