import { changesSinceBaseline } from '../cluster/baseline/baseline.ts';

import { systemObstacle } from '../cluster/health.ts';
import { type KubeObject, pluralOf } from '../kit/objects.ts';
import type { Stage } from './stage.ts';

/** No pod reads these, so putting one back needs no new pod. */
const isWiring = ({ kind }: KubeObject): boolean => ['Service', 'Ingress', 'NetworkPolicy'].includes(kind);

/**
 * A reset by difference: where the player has only edited the app's wiring, it is put back and the pods stay.
 * Returns false, having changed nothing, where more than that may have happened.
 */
export async function mendInPlace({ plan, scene, site: { cluster } }: Stage): Promise<boolean> {
  if (!cluster || plan.app.prepare || plan.faults.some((fault) => fault.arm || fault.inject)) return false;
  const wiring = plan.objects.filter(isWiring);
  const [changes, obstacle] = await Promise.all([changesSinceBaseline(cluster), systemObstacle(cluster.kube)]);
  const onlyWiring = changes?.every(({ verb, objectRef: { namespace, resource, name, subresource } = {} }) => {
    const isEdit = ['patch', 'update'].includes(verb) && !subresource && namespace === scene.namespace;
    return isEdit && wiring.some(({ kind, metadata }) => pluralOf(kind) === resource && metadata.name === name);
  });
  if (obstacle || !onlyWiring) return false;
  await Promise.all(wiring.map((object) => scene.kube.apply(object)));
  return true;
}
