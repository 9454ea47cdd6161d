import type { Kube, KubeObject } from '../../kube/objects.ts';
import { Field } from './field.ts';
import { type Item, itemsIn } from './items.ts';

export const asItems = (objects: KubeObject[]): Item[] => itemsIn(new Field(objects));

/** A namespace's workloads, and all that can point at their ports. */
export async function wiringIn(kube: Kube): Promise<Item[]> {
  const kinds = [
    'Deployment',
    'StatefulSet',
    'DaemonSet',
    'ReplicaSet',
    'ReplicationController',
    'CronJob',
    'Job',
    'Pod',
    'Service',
    'Ingress',
    'NetworkPolicy',
  ];
  return asItems((await Promise.all(kinds.map((kind) => kube.list(kind)))).flat());
}
