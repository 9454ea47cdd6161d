import type { Api } from './api.ts';
import type { Resource } from './kinds.ts';

export type { Resource };

interface Discovery {
  items: {
    metadata: { name?: string };
    versions: {
      version: string;
      resources?: { resource: string; responseKind?: { kind: string }; scope: string; verbs: string[] }[];
    }[];
  }[];
}

/** Lists each resource that the cluster serves once, in its preferred version. The core group comes first. */
export async function discover(api: Api): Promise<Resource[]> {
  const accept = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
  const lists = await Promise.all(['/api', '/apis'].map((path) => api<Discovery>(path, { accept })));
  const found = new Map<string, Resource>();
  for (const { metadata, versions } of lists.flatMap((list) => list.items)) {
    for (const { version, resources = [] } of versions) {
      for (const { resource, responseKind, scope, verbs } of resources) {
        const key = `${metadata.name}/${resource}`;
        if (found.has(key) || !responseKind) continue;
        const apiVersion = metadata.name ? `${metadata.name}/${version}` : version;
        found.set(key, {
          apiVersion,
          kind: responseKind.kind,
          plural: resource,
          namespaced: scope === 'Namespaced',
          verbs,
        });
      }
    }
  }
  return [...found.values()];
}

export function pathOf(resource: Resource, namespace?: string, name?: string): string {
  const root = resource.apiVersion.includes('/') ? 'apis' : 'api';
  const scope = resource.namespaced && namespace ? ['namespaces', namespace] : [];
  const rest = [...scope, resource.plural, ...(name ? [name] : [])].map(encodeURIComponent);
  return ['', root, resource.apiVersion, ...rest].join('/');
}
