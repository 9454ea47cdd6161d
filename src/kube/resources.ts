import type { Api } from './api.ts';
import { pluralOf } from './objects.ts';

export interface Resource {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  verbs: string[];
}

interface Discovery {
  items: {
    metadata: { name?: string };
    versions: {
      version: string;
      resources?: { resource: string; responseKind?: { kind: string }; scope: string; verbs: string[] }[];
    }[];
  }[];
}

/** Every kind of object that the cluster serves, each once, in its preferred version. The core group comes first. */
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

/** Kinds that every cluster serves, so that most commands need no discovery. A ! marks one that has no namespace. */
export const builtIn: Resource[] = Object.entries({
  v1: 'Pod Service ConfigMap Secret ServiceAccount Event ReplicationController ResourceQuota LimitRange PersistentVolumeClaim !PersistentVolume !Namespace !Node',
  'apps/v1': 'Deployment ReplicaSet StatefulSet DaemonSet',
  'batch/v1': 'Job CronJob',
  'discovery.k8s.io/v1': 'EndpointSlice',
  'networking.k8s.io/v1': 'Ingress NetworkPolicy',
  'rbac.authorization.k8s.io/v1': 'Role RoleBinding !ClusterRole !ClusterRoleBinding',
  'authorization.k8s.io/v1': '!SelfSubjectAccessReview',
}).flatMap(([apiVersion, kinds]) =>
  kinds.split(' ').map((word) => {
    const kind = word.replace('!', '');
    return { apiVersion, kind, plural: pluralOf(kind), namespaced: kind === word, verbs: [] };
  }),
);
