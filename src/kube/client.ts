import { type Api, tolerate } from './api.ts';
import { ApiError, type Kube, type KubeObject, type ObjectOf } from './objects.ts';
import { builtIn, discover, pathOf, type Resource } from './resources.ts';

const lastApplied = 'kubectl.kubernetes.io/last-applied-configuration';

export function kubeOver(api: Api): Kube {
  let known = builtIn;

  async function resourceOf(kind: string): Promise<Resource> {
    const find = () => known.find((resource) => resource.kind === kind);
    if (!find()) known = await discover(api);
    const resource = find();
    if (!resource) throw new ApiError(404, `the cluster has no kind "${kind}"`);
    return resource;
  }

  const within = (namespace: string): Kube => {
    const path = async (kind: string, name?: string) => pathOf(await resourceOf(kind), namespace, name);
    return {
      in: within,
      get: async <Kind extends string>(kind: Kind, name: string) =>
        api<ObjectOf<Kind>>(await path(kind, name)).catch(tolerate(404)),
      async list<Kind extends string>(kind: Kind, labels = {}) {
        const labelSelector = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
        const query = new URLSearchParams({ labelSelector: labelSelector.join(',') });
        const list = await api<{ apiVersion: string; items: ObjectOf<Kind>[] }>(`${await path(kind)}?${query}`);
        return list.items.map((item) => ({ ...item, apiVersion: list.apiVersion, kind }));
      },
      async create<T extends KubeObject>(object: T, { dryRun = false } = {}) {
        const query = `fieldValidation=Strict${dryRun ? '&dryRun=All' : ''}`;
        return api<T>(`${await path(object.kind)}?${query}`, { method: 'POST', body: object });
      },
      async apply(object, { strict = true } = {}) {
        const { kind, metadata } = object;
        const resource = { ...(await resourceOf(kind)), apiVersion: object.apiVersion };
        // With this record and this manager, the player's own `kubectl apply` goes on as from one of its own.
        const annotations = {
          ...metadata.annotations,
          [lastApplied]: recordOf(object, resource.namespaced ? namespace : undefined),
        };
        const body = { ...object, metadata: { ...metadata, annotations } };
        const query = `fieldManager=kubectl-client-side-apply&fieldValidation=${strict ? 'Strict' : 'Ignore'}`;
        const at = (name?: string) => `${pathOf(resource, metadata.namespace ?? namespace, name)}?${query}`;
        const live = await api<KubeObject>(at(metadata.name)).catch(tolerate(404));
        await (live ? api(at(metadata.name), { method: 'PUT', body }) : api(at(), { method: 'POST', body }));
      },
      async patch(kind, name, body) {
        await api(await path(kind, name), { method: 'PATCH', body });
      },
      async remove(kind, name) {
        const body = { gracePeriodSeconds: 0, propagationPolicy: 'Background' };
        await api(await path(kind, name), { method: 'DELETE', body }).catch(tolerate(404));
      },
    };
  };
  return within('default');
}

/** Spelt exactly as kubectl would, so that applying the same file says "unchanged". */
function recordOf(object: KubeObject, namespace?: string): string {
  const sorted = (_key: string, value: unknown) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return `${JSON.stringify({ ...object, metadata: { annotations: {}, namespace, ...object.metadata } }, sorted)}\n`;
}
