import { isDeepStrictEqual } from 'node:util';
import { type Api, tolerate } from '../../kube/api.ts';
import { ApiError, type KubeObject } from '../../kube/objects.ts';
import type { Resource } from '../../kube/resources.ts';
import { scaled } from '../../util/deadline.ts';
import { poll } from '../../util/poll.ts';
import { messageOf } from '../../util/problem.ts';
import type { Cluster } from '../cluster.ts';
import { essence, isSelfKept, removableResources, type Sighting, type Snapshot, survey } from './survey.ts';

/** A new one of these has a new identity, which running pods and the kubelet would not know. */
const irreplaceable = ['Node', 'Namespace', 'ServiceAccount'];

/** Makes the cluster's objects those of the baseline again, and returns the baseline with current versions. */
export async function sweep(cluster: Cluster, baseline: Snapshot, spared?: string): Promise<Snapshot> {
  const { api } = cluster;
  const known = { ...baseline };
  const resources = await removableResources(api);
  const isSpared = ({ metadata, path }: Sighting) =>
    spared !== undefined && (metadata.namespace === spared || path === namespacePath(spared));
  const isStray = (sighting: Sighting) =>
    !known[sighting.path] && !(isSelfKept(sighting) && known[namespacePath(sighting.metadata.namespace ?? 'default')]);

  // Each round acts on what it sees of the given kinds, and says what was amiss.
  const round = async (kinds: Resource[]): Promise<string[]> => {
    const seen = (await survey(api, kinds)).filter((sighting) => !isSpared(sighting));
    const live = new Map(seen.map((sighting) => [sighting.path, sighting.metadata]));
    const expected = Object.entries(known).filter(([, object]) => kinds.some(({ kind }) => kind === object.kind));
    for (const [path, { kind, metadata }] of expected) {
      const now = live.get(path);
      if (irreplaceable.includes(kind) && (now?.uid !== metadata.uid || now?.deletionTimestamp)) {
        throw new Error(`The ${kind} ${metadata.name} was deleted.`);
      }
    }
    const strays = seen.filter(isStray);
    const changed = expected.filter(
      ([path, { metadata }]) => live.get(path)?.resourceVersion !== metadata.resourceVersion,
    );
    for (const kind of [...strays.map(({ resource }) => resource.kind), ...changed.map(([, { kind }]) => kind)])
      busy.add(kind);
    const amiss = await removeStrays(api, strays);
    const restored = await Promise.all(changed.map(([path]) => restore(cluster, path, known).catch(refused(path))));
    return [...amiss, ...restored.filter((path) => path !== undefined)];
  };
  // Surveying every kind is dear, so the kinds that were amiss are seen to first. Only a clean full round ends the sweep.
  const busy = new Set<string>();
  const look = async () => {
    const amiss = await round(resources.filter(({ kind }) => busy.has(kind)));
    return amiss.length > 0 ? amiss : round(resources);
  };

  const left = await poll(look, (amiss) => amiss.length === 0, { seconds: scaled(30), everyMs: 20 });
  if (left.length > 0) throw new Error(`Could not undo ${left[0]}.`);
  return known;
}

const namespacePath = (name: string): string => `/api/v1/namespaces/${name}`;

/** A refusal is tried again next round: the webhook or policy behind it may have only just been removed. */
const refused = (path: string) => (error: unknown) => {
  if (error instanceof ApiError) return `${path} (${messageOf(error)})`;
  throw error;
};

async function removeStrays(api: Api, strays: Sighting[]): Promise<string[]> {
  const rank = ({ resource }: Sighting) => {
    if (resource.apiVersion.startsWith('admissionregistration')) return 0;
    // A namespace that is being deleted admits nothing new, so controllers cannot replace what goes next.
    return resource.kind === 'Namespace' ? 1 : 2;
  };
  const amiss: string[] = [];
  for (const turn of [0, 1, 2]) {
    const now = strays.filter((stray) => rank(stray) === turn);
    amiss.push(...(await Promise.all(now.map((stray) => remove(api, stray, strays).catch(refused(stray.path))))));
  }
  return amiss;
}

const gone = tolerate(404, 409);

async function remove(api: Api, stray: Sighting, strays: Sighting[]): Promise<string> {
  const { path, resource, metadata } = stray;
  if (resource.kind === 'Namespace') return removeNamespace(api, stray, strays).then(() => path);
  if (!metadata.deletionTimestamp || resource.kind === 'Pod') {
    await api(path, { method: 'DELETE', body: { gracePeriodSeconds: 0, propagationPolicy: 'Background' } }).catch(gone);
  }
  // The finalizer of a definition removes its objects, which would otherwise come back with the next such definition.
  const finalizers = metadata.finalizers?.filter((name) => name === 'customresourcecleanup.apiextensions.k8s.io');
  if (finalizers?.length !== metadata.finalizers?.length) {
    await api(path, { method: 'PATCH', body: { metadata: { finalizers } } }).catch(gone);
  }
  return path;
}

/**
 * The namespace controller waits five seconds and then empties a namespace by name, so once it has begun it would empty
 * a new one of that name too. It leaves alone one that has no finalizer. Any that is already in its hands stays there.
 */
async function removeNamespace(api: Api, { path, metadata }: Sighting, strays: Sighting[]): Promise<void> {
  if (!metadata.deletionTimestamp) {
    const body = { apiVersion: 'v1', kind: 'Namespace', metadata: { ...metadata, finalizers: [] }, spec: {} };
    await api(`${path}/finalize`, { method: 'PUT', body });
    await api(path, { method: 'DELETE' });
  } else if (!strays.some((stray) => stray.metadata.namespace === metadata.name)) {
    await api(`${path}/events`, { method: 'DELETE' });
    // Any write ends one with no finalizer. For the others it wakes the controller, which may be backing off.
    const body = { metadata: { finalizers: [], annotations: { 'faultdrill/emptied': 'true' } } };
    await api(path, { method: 'PATCH', body }).catch(gone);
  }
}

/** Returns the path if the object had to be changed. */
async function restore({ api, kube }: Cluster, path: string, known: Snapshot): Promise<string | undefined> {
  const wanted = essence(known[path] as KubeObject);
  const live = await api<KubeObject>(path).catch(tolerate(404));
  if (!live) {
    await api(path.slice(0, path.lastIndexOf('/')), { method: 'POST', body: wanted });
    return path;
  }
  if (!isDeepStrictEqual(essence(live), wanted)) {
    const metadata = { ...wanted.metadata, resourceVersion: live.metadata.resourceVersion };
    await api(path, { method: 'PUT', body: { ...wanted, metadata } });
    return path;
  }
  if (live.kind === 'ConfigMap') {
    // It reads as it did, but it has been written since, and a pod may have started on the version between.
    const within = kube.in(live.metadata.namespace ?? 'default');
    for (const pod of await within.list('Pod')) {
      const reads = pod.spec.volumes?.some((volume) => volume.configMap?.name === live.metadata.name);
      if (reads) await within.remove('Pod', pod.metadata.name);
    }
  }
  known[path] = live;
  return undefined;
}
