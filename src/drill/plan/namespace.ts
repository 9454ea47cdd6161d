// Adapts a scenario's objects to one namespace of a shared cluster.
import type { ScenarioParams } from '../../api/params.ts';
import { nodePort } from '../../cluster/record.ts';
import { isKind } from '../../kube/kinds.ts';
import type { KubeObject, PodSpec } from '../../kube/objects.ts';
import { withProgram } from '../../workload/mount.ts';

const servicesIn = (objects: KubeObject[]) => objects.filter((object) => isKind(object, 'Service'));

/** The Service that has the drill's NodePort, if there is one. */
export function entryIn(objects: KubeObject[]): { service: string; port: number } | undefined {
  return servicesIn(objects).flatMap(({ metadata, spec }) =>
    (spec.ports ?? [])
      .filter((port) => port.nodePort === nodePort)
      .map(({ port }) => ({ service: metadata.name, port })),
  )[0];
}

/** Keeps the objects in the assigned namespace, opens no port on the user's nodes, and mounts the sample program. */
export function fitToNamespace(objects: KubeObject[], params: ScenarioParams): void {
  for (const { metadata } of objects) if (metadata.namespace) metadata.namespace = params.namespace;
  for (const { spec } of servicesIn(objects)) {
    if (!['NodePort', 'LoadBalancer'].includes(spec.type ?? '')) continue;
    spec.type = 'ClusterIP';
    spec.ports = spec.ports?.map(({ nodePort: _nodePort, ...port }) => port);
    // The API server refuses this field on a ClusterIP Service.
    delete spec.externalTrafficPolicy;
  }
  const visit = (value: unknown): void => {
    if (typeof value !== 'object' || value === null) return;
    if ('containers' in value && Array.isArray(value.containers))
      Object.assign(value, withProgram(params, value as PodSpec));
    else Object.values(value).forEach(visit);
  };
  visit(objects.map(({ spec }) => spec));
}
