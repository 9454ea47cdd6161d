// What is made sure of before anything is created on a user's cluster.

import { selects } from '../kube/objects.ts';
import { missingRights, type Right, rightsIn } from '../kube/rights.ts';
import { groupBy } from '../util/group.ts';
import { exit, Problem, UsageProblem } from '../util/problem.ts';
import type { ClusterConnection } from './connection.ts';
import type { Origin } from './targets.ts';

export const rightsToCheck = (namespaces: string[], from?: Origin): Right[] =>
  namespaces.flatMap((namespace) => [
    ...rightsIn(namespace, { list: 'services pods endpointslices.discovery.k8s.io' }),
    ...rightsIn(from?.namespace ?? namespace, { create: 'jobs.batch', list: 'pods', get: 'pods/log' }),
  ]);

/** Throws one error that lists every right which the user lacks. */
export async function requireRights({ api, access }: ClusterConnection, rights: Right[]): Promise<void> {
  const missing = await missingRights(api, rights);
  if (missing.length === 0) return;
  const lines = [...groupBy(missing, ({ namespace }) => namespace)].map(
    ([namespace, all]) =>
      `  In ${namespace ? `namespace ${namespace}` : 'all namespaces'}: ${all.map(({ verb, resource }) => `${verb} ${resource}`).join(', ')}`,
  );
  throw new Problem(
    `On ${access.context} you lack these permissions, so nothing was created:\n${lines.join('\n')}`,
    'Ask for them. docs/staging.md has a Role for each command.',
    exit.environment,
  );
}

/** A Service with publishNotReadyAddresses would send real traffic to the probe pod if it selects the pod's labels. */
export async function rejectLabelsThatAttractTraffic(
  { kube }: ClusterConnection,
  namespaces: string[],
  from?: Origin,
): Promise<void> {
  if (!from || Object.keys(from.labels).length === 0) return;
  for (const namespace of from.namespace ? [from.namespace] : namespaces) {
    const service = (await kube.in(namespace).list('Service')).find(
      ({ spec }) => spec.publishNotReadyAddresses && selects(spec.selector, from.labels),
    );
    if (service)
      throw new UsageProblem(
        `With those labels the probe would get traffic from Service ${namespace}/${service.metadata.name}, which publishes pods that are not Ready.`,
        'Give --from fewer labels.',
      );
  }
}
