import { type Kube, type KubeObject, type ObjectOf, Refusal } from '../kit/objects.ts';
import { type Api, tolerate } from './api.ts';
import { discover, pathOf, type Resource } from './resources.ts';

export function kubeOver(api: Api): Kube {
  let known: Resource[] = [];

  async function resourceOf(kind: string): Promise<Resource> {
    const find = () => known.find((resource) => resource.kind === kind);
    if (!find()) known = await discover(api);
    const resource = find();
    if (!resource) throw new Refusal(404, `the cluster has no kind "${kind}"`);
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
