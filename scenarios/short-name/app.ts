import type { App, ScenarioParams } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { editApp, withoutCheck } from '../_apps/variants.ts';

export const cacheOf = ({ draw }: ScenarioParams) => ({
  service: draw.pick('cache', ['cache', 'kv', 'shop-cache']),
  namespace: draw.pick('cache namespace', ['datastores', 'shared-services', 'infra']),
});

/** The bookshop, with its Redis in a namespace of the platform team. */
export function withSharedCache(params: ScenarioParams): App {
  const { service, namespace } = cacheOf(params);
  return editApp(withoutCheck(bookshop(params), 'key'), (manifests) => {
    const moved = [
      manifests.get('ConfigMap', 'redis-config'),
      manifests.get('Deployment', 'redis'),
      manifests.get('Service', 'redis'),
    ];
    manifests.get('Service', 'redis').metadata.name = service;
    for (const { metadata } of moved) Object.assign(metadata, { namespace, labels: { team: 'platform' } });
    manifests.add({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels: { team: 'platform' } } });
    manifests.setEnv({ REDIS_URL: `redis://${service}.${namespace}:6379` });
  });
}
