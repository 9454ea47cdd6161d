import { workloadKinds } from '../../../kube/kinds.ts';
import type { Kube, KubeObject } from '../../../kube/objects.ts';
import { Field } from '../model/field.ts';
import { type Manifest, manifestsIn } from '../model/manifest.ts';

export const toManifests = (objects: KubeObject[]): Manifest[] => manifestsIn(new Field(objects));

/** A namespace's workloads, and every object that can refer to their ports. */
export async function listManifests(kube: Kube): Promise<Manifest[]> {
  const kinds = [...workloadKinds, 'ReplicaSet', 'CronJob', 'Job', 'Service', 'Ingress', 'NetworkPolicy'];
  return toManifests((await Promise.all(kinds.map((kind) => kube.list(kind)))).flat());
}
