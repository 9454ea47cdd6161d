import { setTimeout as pause } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import pMap from 'p-map';
import type { Api } from '../../kube/api.ts';
import { ApiError, type KubeObject, tolerate } from '../../kube/objects.ts';
import type { Resource } from '../../kube/resources.ts';
import { scaled } from '../../util/deadline.ts';
import { Patience } from '../../util/patience.ts';
import { messageOf } from '../../util/problem.ts';
import type { Cluster } from '../cluster.ts';
import {
  desiredState,
  isClusterManaged,
  type ListedObject,
  listMetadata,
  removableResources,
  type Snapshot,
} from './snapshot.ts';

/** Creating one of these again would give it a new UID, which running pods and the kubelet would not accept. */
const irreplaceable = ['Node', 'Namespace', 'ServiceAccount'];

const requests = { concurrency: 8 };

/** With more objects than this to remove, a new cluster is quicker. */
const mostExtras = 5000;

/** Restores the cluster's objects to the baseline. Returns the baseline with the current resource versions. */
export async function restoreObjects(cluster: Cluster, baseline: Snapshot, keptNamespace?: string): Promise<Snapshot> {
  const { api } = cluster;
  const known = { ...baseline };
  const resources = await removableResources(api);
  const isIn = ({ metadata, path }: ListedObject, namespace: string) =>
    metadata.namespace === namespace || path === namespacePath(namespace);
  const withoutKept = (all: ListedObject[]) => {
    const kept = all.filter((listed) => keptNamespace !== undefined && isIn(listed, keptNamespace));
    if (!kept.every(isUntouched)) keptNamespace = undefined;
    return keptNamespace === undefined ? all : all.filter((listed) => !kept.includes(listed));
  };
  const isExtra = (listed: ListedObject) =>
    !known[listed.path] && !(isClusterManaged(listed) && known[namespacePath(listed.metadata.namespace ?? 'default')]);

  // One pass lists the given kinds, deletes or restores each object that differs, and returns the paths of those.
  const runPass = async (kinds: Resource[]): Promise<string[]> => {
    const seen = withoutKept(await listMetadata(api, kinds));
    const live = new Map(seen.map((listed) => [listed.path, listed.metadata]));
    const expected = Object.entries(known).filter(([, object]) => kinds.some(({ kind }) => kind === object.kind));
    for (const [path, { kind, metadata }] of expected) {
      const current = live.get(path);
      if (irreplaceable.includes(kind) && (current?.uid !== metadata.uid || current?.deletionTimestamp)) {
        throw new Error(`The ${kind} ${metadata.name} was deleted.`);
      }
    }
    const extras = seen.filter(isExtra);
    if (extras.length > mostExtras) throw new Error(`It has ${extras.length} objects to remove.`);
    const changed = expected.filter(
      ([path, { metadata }]) => live.get(path)?.resourceVersion !== metadata.resourceVersion,
    );
    for (const kind of [...extras.map(({ resource }) => resource.kind), ...changed.map(([, { kind }]) => kind)])
      changedKinds.add(kind);
    const pending = await removeExtras(api, extras);
    const restored = await pMap(changed, ([path]) => restore(cluster, path, known).catch(retryLater(path)), requests);
    return [...pending, ...restored.filter((path) => path !== undefined)];
  };
  // Listing every kind is slow, so finish the changed kinds first. Stop only when a full pass finds no difference.
  const changedKinds = new Set<string>();
  const attempt = async () => {
    const pending = await runPass(resources.filter(({ kind }) => changedKinds.has(kind)));
    return pending.length > 0 ? pending : runPass(resources);
  };

  const patience = new Patience(scaled(30));
  for (;;) {
    const [first] = await attempt();
    if (first === undefined) return known;
    if (!patience.note(first) && patience.isOver()) throw new Error(`Could not undo ${first}.`);
    await pause(20);
  }
}

/** The audit log does not have the requests of every identity, so the objects themselves are asked who wrote to them. */
const isUntouched = ({ metadata }: ListedObject): boolean =>
  (metadata.managedFields ?? []).every(({ manager = '' }) =>
    /^(faultdrill|kubelet|kube-controller-manager)$/.test(manager),
  );

const namespacePath = (name: string): string => `/api/v1/namespaces/${name}`;

/** The next pass retries a rejected request. The webhook or policy that rejected it may have just been deleted. */
const retryLater = (path: string) => (error: unknown) => {
  if (error instanceof ApiError) return `${path} (${messageOf(error)})`;
  throw error;
};

async function removeExtras(api: Api, extras: ListedObject[]): Promise<string[]> {
  const phaseOf = ({ resource }: ListedObject) => {
    if (resource.apiVersion.startsWith('admissionregistration')) return 0;
    // A terminating namespace accepts no new objects, so controllers cannot replace those that are deleted next.
    return resource.kind === 'Namespace' ? 1 : 2;
  };
  const pending: string[] = [];
  for (const phase of [0, 1, 2]) {
    const batch = extras.filter((extra) => phaseOf(extra) === phase);
    pending.push(...(await pMap(batch, (extra) => remove(api, extra, extras).catch(retryLater(extra.path)), requests)));
  }
  return pending;
}

/** A controller may delete or change an object after it was listed. */
const ignoreRace = tolerate(404, 409);

async function remove(api: Api, extra: ListedObject, extras: ListedObject[]): Promise<string> {
  const { path, resource, metadata } = extra;
  if (resource.kind === 'Namespace') return removeNamespace(api, extra, extras).then(() => path);
  if (!metadata.deletionTimestamp || resource.kind === 'Pod') {
    const body = { gracePeriodSeconds: 0, propagationPolicy: 'Background' };
    await api(path, { method: 'DELETE', body }).catch(ignoreRace);
  }
  // Remove all finalizers except a CRD's own. That one deletes the custom resources, which would otherwise reappear
  // when the same CRD is created again.
  const finalizers = metadata.finalizers?.filter((name) => name === 'customresourcecleanup.apiextensions.k8s.io');
  if (finalizers?.length !== metadata.finalizers?.length) {
    await api(path, { method: 'PATCH', body: { metadata: { finalizers } } }).catch(ignoreRace);
  }
  return path;
}

/**
 * Removes the finalizers before deleting the namespace, so that the namespace controller skips it. The controller waits
 * five seconds and then empties a namespace by name, so it could empty a new namespace with the same name.
 * A namespace that is already terminating is left to the controller.
 */
async function removeNamespace(api: Api, { path, metadata }: ListedObject, extras: ListedObject[]): Promise<void> {
  if (!metadata.deletionTimestamp) {
    const body = { apiVersion: 'v1', kind: 'Namespace', metadata: { ...metadata, finalizers: [] }, spec: {} };
    await api(`${path}/finalize`, { method: 'PUT', body });
    await api(path, { method: 'DELETE' });
  } else if (!extras.some((extra) => extra.metadata.namespace === metadata.name)) {
    await api(`${path}/events`, { method: 'DELETE' });
    // Any write completes the deletion of a namespace that has no finalizer. Otherwise the write wakes the controller,
    // which may be backing off.
    const body = { metadata: { finalizers: [], annotations: { 'faultdrill/emptied': 'true' } } };
    await api(path, { method: 'PATCH', body }).catch(ignoreRace);
  }
}

/** Returns the path if the object had to be changed. */
async function restore({ api, kube }: Cluster, path: string, known: Snapshot): Promise<string | undefined> {
  const wanted = desiredState(known[path] as KubeObject);
  const live = await api<KubeObject>(path).catch(tolerate(404));
  if (!live) {
    await api(path.slice(0, path.lastIndexOf('/')), { method: 'POST', body: wanted });
    return path;
  }
  if (!isDeepStrictEqual(desiredState(live), wanted)) {
    const metadata = { ...wanted.metadata, resourceVersion: live.metadata.resourceVersion };
    await api(path, { method: 'PUT', body: { ...wanted, metadata } });
    return path;
  }
  if (live.kind === 'ConfigMap') {
    // The content matches the baseline, but it was written since then. A pod may have started with different content.
    const namespace = kube.in(live.metadata.namespace ?? 'default');
    for (const pod of await namespace.list('Pod')) {
      const mountsIt = pod.spec.volumes?.some((volume) => volume.configMap?.name === live.metadata.name);
      if (mountsIt) await namespace.remove('Pod', pod.metadata.name);
    }
  }
  known[path] = live;
  return undefined;
}
