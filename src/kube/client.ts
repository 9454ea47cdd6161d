import type { Api } from './api.ts';
import { builtInResources, groupKindOf, isKind, type Resource } from './kinds.ts';
import { ApiError, type Kube, type KubeObject, type ObjectOf, tolerate } from './objects.ts';
import { discover, pathOf } from './resources.ts';

export const lastApplied = 'kubectl.kubernetes.io/last-applied-configuration';
/** The annotations of an object may have 256 KiB in all, and some CRDs are larger than that. */
const longestApplied = 240_000;

export function kubeOver(api: Api): Kube {
  let known = builtInResources;

  async function resourceOf(kind: string): Promise<Resource> {
    const find = () => known.find((resource) => isKind(resource, kind));
    if (!find()) known = await discover(api);
    const resource = find();
    if (!resource) throw new ApiError(404, `the cluster has no kind "${kind}"`);
    return resource;
  }

  /** An object is sent to its own version, which may not be the cluster's preferred one. */
  const resourceFor = async (object: KubeObject): Promise<Resource> => ({
    ...(await resourceOf(groupKindOf(object))),
    apiVersion: object.apiVersion,
  });

  const within = (namespace: string): Kube => {
    const path = async (kind: string, name?: string) => pathOf(await resourceOf(kind), namespace, name);
    return {
      in: within,
      get: async <Kind extends string>(kind: Kind, name: string) =>
        api<ObjectOf<Kind>>(await path(kind, name)).catch(tolerate(404)),
      async list<Kind extends string>(kind: Kind, labels = {}) {
        const resource = await resourceOf(kind);
        const labelSelector = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
        const query = new URLSearchParams({ labelSelector: labelSelector.join(',') });
        const { items } = await api<{ items: ObjectOf<Kind>[] }>(`${pathOf(resource, namespace)}?${query}`);
        return items.map((item) => ({ ...item, apiVersion: resource.apiVersion, kind: resource.kind }));
      },
      async create<T extends KubeObject>(object: T, { dryRun = false } = {}) {
        const collection = pathOf(await resourceFor(object), object.metadata.namespace ?? namespace);
        const query = `fieldValidation=Strict${dryRun ? '&dryRun=All' : ''}`;
        return api<T>(`${collection}?${query}`, { method: 'POST', body: object });
      },
      async apply(object, { strict = true } = {}) {
        const { metadata } = object;
        const resource = await resourceFor(object);
        // With this annotation and this field manager, the player's `kubectl apply` treats the object as its own.
        const applied = lastAppliedOf(object, resource.namespaced ? namespace : undefined);
        const annotations = {
          ...metadata.annotations,
          ...(Buffer.byteLength(applied) < longestApplied && { [lastApplied]: applied }),
        };
        const query = `fieldManager=kubectl-client-side-apply&fieldValidation=${strict ? 'Strict' : 'Ignore'}`;
        const at = (name?: string) => `${pathOf(resource, metadata.namespace ?? namespace, name)}?${query}`;
        const live = await api<KubeObject>(at(metadata.name)).catch(tolerate(404));
        // A custom resource cannot be replaced without its version. The others are replaced whatever their version is.
        const resourceVersion = groupKindOf(object).includes('.') ? live?.metadata.resourceVersion : undefined;
        const body = { ...object, metadata: { ...metadata, annotations, resourceVersion } };
        await (live ? api(at(metadata.name), { method: 'PUT', body }) : api(at(), { method: 'POST', body }));
      },
      async patch(kind, name, body) {
        await api(await path(kind, name), { method: 'PATCH', body });
      },
      async dryRunPatch(kind, name, body, { strategic } = {}) {
        // A patch that names an apiVersion is written for that version.
        const resource = await resourceOf(kind);
        const { apiVersion = resource.apiVersion } = body as Partial<KubeObject>;
        const at = pathOf({ ...resource, apiVersion }, namespace, name);
        return api(`${at}?dryRun=All`, { method: 'PATCH', body, strategic });
      },
      async remove(kind, name) {
        const body = { gracePeriodSeconds: 0, propagationPolicy: 'Background' };
        await api(await path(kind, name), { method: 'DELETE', body }).catch(tolerate(404));
      },
    };
  };
  return within('default');
}

/** The text is exactly what kubectl would write, so that applying the same file prints "unchanged". */
function lastAppliedOf(object: KubeObject, namespace?: string): string {
  const sorted = (_key: string, value: unknown) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  const text = JSON.stringify({ ...object, metadata: { annotations: {}, namespace, ...object.metadata } }, sorted);
  // Go's JSON encoder escapes these characters.
  return `${text.replace(/[&<>]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`)}\n`;
}
