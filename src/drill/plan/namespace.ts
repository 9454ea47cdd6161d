// How a scenario is played in one namespace of a cluster that is not ours.

import type { ScenarioParams } from '../../api/scenario.ts';
import { nodePort } from '../../cluster/record.ts';
import type { KubeObject, PodSpec, Service } from '../../kube/objects.ts';
import { exit, Problem } from '../../util/problem.ts';
import { withProgram } from '../../workload/mount.ts';
import type { Plan } from './plan.ts';

const servicesIn = (objects: KubeObject[]): Service[] =>
  objects.filter((object): object is Service => object.kind === 'Service');

/** The Service that holds the drill's NodePort, if any does. */
export function entryIn(objects: KubeObject[]): { service: string; port: number } | undefined {
  return servicesIn(objects).flatMap(({ metadata, spec }) =>
    (spec.ports ?? [])
      .filter((port) => port.nodePort === nodePort)
      .map(({ port }) => ({ service: metadata.name, port })),
  )[0];
}

/** Opens no port on anyone's nodes, and gives pods the program that their image lacks. */
export function fitToNamespace(objects: KubeObject[], params: ScenarioParams): void {
  for (const { spec } of servicesIn(objects).filter((service) =>
    ['NodePort', 'LoadBalancer'].includes(service.spec.type ?? ''),
  )) {
    spec.type = 'ClusterIP';
    spec.ports = spec.ports?.map(({ nodePort: _nodePort, ...port }) => port);
  }
  const visit = (value: unknown): void => {
    if (typeof value !== 'object' || value === null) return;
    if ('containers' in value) Object.assign(value, withProgram(params, value as PodSpec));
    else Object.values(value).forEach(visit);
  };
  visit(objects.map(({ spec }) => spec));
}

/** Why the plan cannot be played there, if it cannot. */
export function unfitToShare({ scenario, app, faults }: Plan): string | undefined {
  const words = { node: 'root on a node', cluster: 'rights over the whole cluster' };
  const needs = [...new Set([app, ...faults].flatMap((part) => part.needs ?? []))].map((need) => words[need]);
  if (scenario.images?.some(({ archive }) => archive)) needs.push('an image loaded from a file');
  if (needs.length === 0) return undefined;
  return `${scenario.id === 'mystery' ? 'This mystery' : scenario.id} needs ${needs.join(' and ')}, and a shared cluster gives it only a namespace.`;
}

export function refuseUnfit(plan: Plan): void {
  const unfit = unfitToShare(plan);
  if (unfit) throw new Problem(unfit, 'Choose another, or leave out --context to play it on kind.', exit.usage);
}
