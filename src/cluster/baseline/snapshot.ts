import type { Api } from '../../kube/api.ts';
import { type KubeObject, type Metadata, tolerate } from '../../kube/objects.ts';
import { discover, pathOf, type Resource } from '../../kube/resources.ts';

/** Whole objects, by API path. */
export type Snapshot = Record<string, KubeObject>;

export interface ListedObject {
  resource: Resource;
  path: string;
  metadata: Metadata;
}

export async function removableResources(api: Api): Promise<Resource[]> {
  const all = await discover(api);
  // Events are deleted with their namespace, and an IPAddress is deleted with its Service.
  const skipped = ['events', 'ipaddresses'];
  return all.filter(
    ({ verbs, plural }) => verbs.includes('list') && verbs.includes('delete') && !skipped.includes(plural),
  );
}

/** The metadata of every object of these kinds, in all namespaces or in one. */
export async function listMetadata(api: Api, resources: Resource[], namespace?: string): Promise<ListedObject[]> {
  const accept = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
  const lists = resources.map(async (resource) => {
    // The kind's CRD may have been deleted (404), or its aggregated API server may be down (503).
    // On a shared cluster, we may not be allowed to list every kind (403).
    const list = await api<{ items: { metadata: Metadata }[] | null }>(pathOf(resource, namespace), { accept }).catch(
      tolerate(404, 503, ...(namespace ? [403] : [])),
    );
    return (list?.items ?? []).map(({ metadata }) => ({
      resource,
      metadata,
      path: pathOf(resource, metadata.namespace, metadata.name),
    }));
  });
  return (await Promise.all(lists)).flat();
}

/** Whether the cluster itself creates, renews and deletes this object. Applies in the baseline's namespaces only. */
export function isClusterManaged({ resource, metadata }: Omit<ListedObject, 'path'>): boolean {
  const name = `${resource.plural}/${metadata.name}`;
  return (
    // An adopted app may run in `default`, where the cluster has no workload of its own.
    (resource.namespaced && metadata.ownerReferences !== undefined && metadata.namespace !== 'default') ||
    /^(leases\/apiserver-|certificatesigningrequests\/(node-)?csr-)/.test(name) ||
    // The token with which the workers joined expires after a day, and its signature is then removed.
    ['secrets/bootstrap-token-abcdef', 'configmaps/cluster-info'].includes(name) ||
    /^(endpoints|endpointslices)\/(kubernetes|kube-dns)$/.test(name)
  );
}

export async function snapshotObjects(api: Api): Promise<Snapshot> {
  const lists = (await removableResources(api)).map(async (resource) => {
    const { apiVersion, kind } = resource;
    const { items } = await api<{ items: KubeObject[] }>(pathOf(resource));
    return items
      .filter(({ metadata }) => !isClusterManaged({ resource, metadata }))
      .map((item) => [pathOf(resource, item.metadata.namespace, item.metadata.name), { ...item, apiVersion, kind }]);
  });
  return Object.fromEntries((await Promise.all(lists)).flat());
}

/** The object without its status and without the metadata that the cluster maintains. */
export function desiredState({ status: _status, metadata, ...content }: KubeObject): KubeObject {
  const counters = ['deployment.kubernetes.io/revision', 'deprecated.daemonset.template.generation'];
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) => !counters.includes(key));
  const { name, namespace, labels, finalizers } = metadata;
  return {
    ...content,
    metadata: { name, namespace, labels, finalizers, annotations: Object.fromEntries(annotations) },
  };
}
