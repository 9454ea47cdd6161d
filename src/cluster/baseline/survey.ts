import { type Api, tolerate } from '../../kube/api.ts';
import type { KubeObject, Metadata } from '../../kube/objects.ts';
import { discover, pathOf, type Resource } from '../../kube/resources.ts';

/** Whole objects, by API path. */
export type Snapshot = Record<string, KubeObject>;

export interface Sighting {
  resource: Resource;
  path: string;
  metadata: Metadata;
}

export async function removableResources(api: Api): Promise<Resource[]> {
  const all = await discover(api);
  // Events go with their namespace, and an IPAddress with its Service.
  const skipped = ['events', 'ipaddresses'];
  return all.filter(
    ({ verbs, plural }) => verbs.includes('list') && verbs.includes('delete') && !skipped.includes(plural),
  );
}

/** The metadata of every object of these kinds. */
export async function survey(api: Api, resources: Resource[]): Promise<Sighting[]> {
  const accept = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
  const lists = resources.map(async (resource) => {
    // A kind can vanish with its definition, or belong to an aggregated server that is down.
    const list = await api<{ items: { metadata: Metadata }[] | null }>(pathOf(resource), { accept }).catch(
      tolerate(404, 503),
    );
    return (list?.items ?? []).map(({ metadata }) => ({
      resource,
      metadata,
      path: pathOf(resource, metadata.namespace, metadata.name),
    }));
  });
  return (await Promise.all(lists)).flat();
}

/** Objects that the cluster itself makes, renews and removes, in the namespaces that it came with. */
export function isSelfKept({ resource, metadata }: Omit<Sighting, 'path'>): boolean {
  const name = `${resource.plural}/${metadata.name}`;
  return (
    (resource.namespaced && metadata.ownerReferences !== undefined) ||
    /^(leases\/apiserver-|certificatesigningrequests\/csr-)/.test(name) ||
    /^(endpoints|endpointslices)\/(kubernetes|kube-dns)$/.test(name)
  );
}

export async function snapshotObjects(api: Api): Promise<Snapshot> {
  const lists = (await removableResources(api)).map(async (resource) => {
    const { apiVersion, kind } = resource;
    const { items } = await api<{ items: KubeObject[] }>(pathOf(resource));
    return items
      .filter(({ metadata }) => !isSelfKept({ resource, metadata }))
      .map((item) => [pathOf(resource, item.metadata.namespace, item.metadata.name), { ...item, apiVersion, kind }]);
  });
  return Object.fromEntries((await Promise.all(lists)).flat());
}

/** An object without what the cluster adds to it and keeps changing. */
export function essence({ status: _status, metadata, ...content }: KubeObject): KubeObject {
  const counters = ['deployment.kubernetes.io/revision', 'deprecated.daemonset.template.generation'];
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) => !counters.includes(key));
  const { name, namespace, labels, finalizers } = metadata;
  return {
    ...content,
    metadata: { name, namespace, labels, finalizers, annotations: Object.fromEntries(annotations) },
  };
}
