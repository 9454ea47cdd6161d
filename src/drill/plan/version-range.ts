import type { Scenario } from '../../api/scenario.ts';
import { kubernetesVersions, rankOf } from '../../cluster/versions.ts';
import { exit, Problem } from '../../util/problem.ts';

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
  throw new Problem(
    `${scenario.id} needs Kubernetes ${range}, and the cluster would have ${minor}.`,
    fitting
      ? `Play it on kind with \`--kubernetes ${fitting.minor}\`.`
      : 'Play it on a cluster of your own that has such a version, with --context.',
    exit.usage,
  );
}
