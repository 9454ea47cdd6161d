// What a scenario requires of the cluster that it runs on.

import { programs } from '../../api/params.ts';
import type { Scenario } from '../../api/scenario.ts';
import { kubernetesVersions, rankOf } from '../../cluster/versions.ts';
import { UsageProblem } from '../../util/problem.ts';
import { imagesFor } from './images.ts';
import { previewPlan } from './plan.ts';

type Ranged = Pick<Scenario, 'id' | 'kubernetes'>;

export function fitsVersion({ kubernetes }: Ranged, minor: string): boolean {
  const { min = minor, max = minor } = kubernetes ?? {};
  return rankOf(min) <= rankOf(minor) && rankOf(minor) <= rankOf(max);
}

/** Throws if the scenario states a range of Kubernetes versions that `minor` is not in. */
export function refuseOtherVersion(scenario: Ranged, minor: string | undefined): void {
  if (minor === undefined || fitsVersion(scenario, minor)) return;
  const { min, max } = scenario.kubernetes ?? {};
  const range = min && max ? `${min} to ${max}` : min ? `${min} or newer` : `${max} or older`;
  const fitting = kubernetesVersions.find((row) => fitsVersion(scenario, row.minor));
  throw new UsageProblem(
    `${scenario.id} needs Kubernetes ${range}, and the cluster would have ${minor}.`,
    fitting
      ? `Play it on kind with \`--kubernetes ${fitting.minor}\`.`
      : 'Play it on a cluster of your own that has such a version, with --context.',
  );
}

/** Says why the scenario cannot run in one namespace of a shared cluster, if it cannot. */
export function whyNotShared(scenario: Scenario, seed: number): string | undefined {
  const plan = previewPlan(scenario, seed);
  const { app, faults, objects } = plan;
  const words = { node: 'root on a node', cluster: 'rights over the whole cluster' };
  const needs = [...new Set([app, ...faults].flatMap((part) => part.needs ?? []))].map((need) => words[need]);
  if (scenario.images?.some(({ archive }) => archive)) needs.push('an image loaded from a file');
  if ((scenario.nodes ?? 1) > 1 || app.isolated) needs.push('nodes of its own');
  if (needs.length === 0 && imagesFor(plan).roles.some((role) => programs.some((each) => each === role)))
    needs.push('the images of the real programs');
  const outside = objects.find(({ metadata }) => (metadata.namespace ?? scenario.namespace) !== scenario.namespace);
  if (outside) needs.push(`namespace ${outside.metadata.namespace}`);
  if (needs.length === 0) return undefined;
  const name = scenario.id === 'mystery' ? 'This mystery' : scenario.id;
  return `${name} needs ${needs.join(' and ')}, and a shared cluster gives it only one namespace.`;
}

export function refuseIfNotShared(scenario: Scenario, seed: number): void {
  const reason = whyNotShared(scenario, seed);
  if (reason) throw new UsageProblem(reason, 'Choose another scenario, or leave out --context to play it on kind.');
}
