// Reads the objects that a player may change, in a form that can be compared.

import { removableResources } from '../../cluster/baseline/snapshot.ts';
import type { Environment } from '../../environment/environment.ts';
import { isKind, keyOf } from '../../kube/kinds.ts';
import type { Pod } from '../../kube/objects.ts';
import { dataOfSecret, type KubeObject, tolerate } from '../../kube/objects.ts';
import { pathOf } from '../../kube/resources.ts';
import { digest } from '../../util/digest.ts';

/** The cluster writes these. A player who deletes one only makes the cluster write it again. */
const generatedResources = ['leases', 'controllerrevisions', 'certificatesigningrequests'];
const generatedIfOwned = ['Pod', 'ReplicaSet', 'EndpointSlice', 'Job'];

/** The objects of all resources, or of these. On a shared cluster, only those of the drill's namespace. */
export async function readObjects(environment: Environment, plurals?: string[]): Promise<KubeObject[]> {
  return (await readAllObjects(environment, plurals)).objects;
}

export interface AllObjects {
  objects: KubeObject[];
  /** A digest of each pod and ReplicaSet that a ReplicaSet or a Deployment made, by `keyOf`. */
  generated: Record<string, string>;
  /** Every pod, as the API server has it. */
  pods: Pod[];
  /** The keys of the objects that faultdrill itself, or their own controller, was the last to write. */
  writtenByOthers: string[];
  /** By key, the end of the second in which the object was last written. */
  writtenAt: Record<string, number>;
}

export async function readAllObjects({ api, assignedNamespace }: Environment, plurals?: string[]): Promise<AllObjects> {
  const resources = (await removableResources(api)).filter(
    ({ plural, namespaced }) =>
      !generatedResources.includes(plural) && (plurals?.includes(plural) ?? true) && (namespaced || !assignedNamespace),
  );
  const lists = resources.map(async (resource) => {
    const { apiVersion, kind } = resource;
    const path = pathOf(resource, assignedNamespace);
    const list = await api<{ items: KubeObject[] | null }>(path).catch(tolerate(403, 404, 500, 503));
    return (list?.items ?? []).map((item) => ({ ...item, apiVersion, kind }));
  });
  const all = (await Promise.all(lists)).flat().filter(({ metadata }) => !metadata.deletionTimestamp);
  const digests = all
    .filter(({ metadata }) => metadata.ownerReferences?.some(({ kind }) => ['Deployment', 'ReplicaSet'].includes(kind)))
    .map((object) => [keyOf(object), digestOf(object)]);
  return {
    objects: all.filter((object) => !isGenerated(object)).map(comparable),
    generated: Object.fromEntries(digests),
    pods: all.filter((object) => isKind(object, 'Pod')),
    writtenByOthers: all.filter(isWrittenByOthers).map(keyOf),
    writtenAt: Object.fromEntries(
      all.map((object) => [keyOf(object), Date.parse(lastWriteOf(object)?.time ?? '') + 999 || Infinity]),
    ),
  };
}

const lastWriteOf = ({ metadata: { managedFields = [] } }: KubeObject) =>
  managedFields.toSorted((a, b) => Date.parse(a.time ?? '') - Date.parse(b.time ?? '')).at(-1);

function isWrittenByOthers(object: KubeObject): boolean {
  const { manager = '' } = lastWriteOf(object) ?? {};
  return manager === 'faultdrill' || (Boolean(object.metadata.ownerReferences) && !/^(kubectl|k9s|helm)/.test(manager));
}

/** The scheduler sets a pod's node. */
const digestOf = ({ metadata: { uid, labels }, spec }: KubeObject): string =>
  digest(JSON.stringify([uid, labels, { ...(spec as object), nodeName: undefined }]));

const isGenerated = ({ kind, metadata }: KubeObject): boolean =>
  kind === 'Endpoints'
    ? metadata.labels?.['endpoints.kubernetes.io/managed-by'] !== undefined
    : generatedIfOwned.includes(kind) && Boolean(metadata.ownerReferences);

const bookkeeping =
  /^(kubectl\.kubernetes\.io\/(last-applied-configuration|restartedAt)|(deployment\.)?kubernetes\.io\/(revision|change-cause)|deprecated\.daemonset\.template\.generation|creationTimestamp|clusterIPs|ephemeralContainers)$/;

/** The object without what the cluster and kubectl write for their own use. A restart changes nothing in it. */
export function comparable(object: KubeObject): KubeObject {
  const { status: _status, apiVersion, kind, metadata, stringData: _merged, ...content } = object;
  const { name, namespace, labels, annotations, finalizers } = metadata;
  const data = isKind(object, 'Secret') && Object.entries(dataOfSecret(object));
  const copy = {
    ...{ apiVersion, kind, metadata: { name, namespace, labels, annotations, finalizers }, ...content },
    ...(data && { data: Object.fromEntries(data.map(([key, value]) => [key, Buffer.from(value).toString('base64')])) }),
  };
  return JSON.parse(JSON.stringify(copy), (key, value) => {
    const isEmpty = ['annotations', 'labels'].includes(key) && Object.keys(value ?? {}).length === 0;
    return bookkeeping.test(key) || isEmpty || (key === 'clusterIP' && value !== 'None') ? undefined : value;
  });
}
