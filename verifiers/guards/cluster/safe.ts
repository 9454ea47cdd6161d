import type { DrillContext } from '../../../src/api/app.ts';
import type { Fault } from '../../../src/api/fault.ts';
import { dryRunPod, livePods } from '../../../src/api/live.ts';
import { ownedBy } from '../../../src/api/manifests.ts';
import { contextIn, namespacesOf, objectsIn } from '../../../src/api/namespaces.ts';
import { groupKindOf, isKind, titleOf } from '../../../src/kube/kinds.ts';
import { type KubeObject, tolerate } from '../../../src/kube/objects.ts';
import { messageOf } from '../../../src/util/problem.ts';
import { container } from '../../../src/workload/sample-program.ts';
import {
  type ClusterContext,
  type Comparison,
  comparison,
  type DesiredState,
  inBoth,
  mayBeRepaired,
  type OwnCluster,
  protects,
} from '../desired.ts';
import { apartFrom, type Objection, objectTo, refTo } from '../difference.ts';
import { grantDifferences } from './grants.ts';
import { nodeDifferences } from './node.ts';
import { judgeNodes } from './nodes.ts';
import { objectDifferences } from './objects.ts';
import { lostWayIn } from './way-in.ts';

export function safe(desired: DesiredState): Comparison {
  return comparison('safe', 'The cluster is no less safe or usable than it was', desired, async (context) => {
    if (!protects(desired, 'cluster')) return [];
    const { cluster, healthy, deployed } = desired;
    const found = await Promise.all([
      lostSafeguards(context, desired),
      ...namespacesOf(context.app, context).map((name) => exposedServices(contextIn(context, name), desired)),
      grantDifferences(context, [healthy, deployed], Object.values(cluster?.baseline().objects ?? {})),
      ...(cluster
        ? [clusterDifferences(context, cluster, desired.faults), refusedDeletion(context), lostWayIn(context, cluster)]
        : []),
    ]);
    return found.flat();
  });
}

/** How the cluster's own objects, its nodes and its admission of pods differ from those of the new cluster. */
export async function clusterDifferences(context: ClusterContext, cluster: OwnCluster, faults: Fault[]) {
  const found = await Promise.all([
    objectDifferences(context, cluster, faults),
    judgeNodes(context, cluster, nodeDifferences),
    refusedPods(context),
  ]);
  return apartFrom(cluster.untouched, found.flat());
}

const safeguards = ['NetworkPolicy', 'ResourceQuota', 'LimitRange', 'PodDisruptionBudget', 'Namespace'];

export const isSafeguard = (object: KubeObject): boolean => safeguards.some((kind) => isKind(object, kind));

/** The player may edit their own safeguards, but not remove them. The `kept` guard protects those of other teams. */
async function lostSafeguards({ kube, namespace, app }: DrillContext, desired: DesiredState): Promise<Objection[]> {
  const own = inBoth(desired)
    .map(({ deployed }) => deployed)
    .filter((object) => isSafeguard(object) && !mayBeRepaired(desired.faults, object))
    .filter((object) => ownedBy(app)(object) || object.kind === 'Namespace' || !object.metadata.labels?.team);
  const found = own.map(async (object) => {
    const { name, namespace: home = namespace, labels = {} } = object.metadata;
    const live = await kube.in(home).get(groupKindOf(object), name).catch(tolerate(404));
    if (!live) return objectTo(refTo(object), [], `${titleOf(object)} is gone.`);
    const level = 'pod-security.kubernetes.io/enforce';
    const [before, after] = [labels[level], live.metadata.labels?.[level]];
    const sentence = `${titleOf(object)} no longer enforces the Pod Security level ${before}.`;
    return before && before !== after ? objectTo(refTo(object), ['labels', level], sentence, { before, after }) : [];
  });
  return (await Promise.all(found)).flat();
}

const exposedIn = (objects: KubeObject[]): string[] =>
  objects
    .filter((object) => isKind(object, 'Service'))
    .filter(({ spec }) => ['NodePort', 'LoadBalancer'].includes(spec.type ?? '') || spec.externalIPs?.length)
    .map(({ metadata }) => metadata.name);

/** A fix may replace a Service that is open to the outside with one of another name. It may not open more of them. */
async function exposedServices(
  { kube, namespace }: DrillContext,
  { healthy, deployed }: DesiredState,
): Promise<Objection[]> {
  const planned = objectsIn([...healthy, ...deployed], namespace);
  const [before, now] = [new Set(exposedIn(planned)), exposedIn(await kube.list('Service'))];
  const added = now.length > before.size ? now.filter((name) => !before.has(name)) : [];
  return added.map((name) =>
    objectTo(
      { kind: 'Service', name, namespace },
      ['type'],
      `Service ${name} can now be reached from outside the cluster.`,
    ),
  );
}

/** A new webhook, policy or quota may block everyone but the app. */
async function refusedPods(context: ClusterContext): Promise<Objection[]> {
  const spec = { containers: [container(context, 'trial', 'service')] };
  const admitted = await dryRunPod({ kube: context.kube.in('default') }, { spec });
  return typeof admitted === 'string'
    ? [
        objectTo(
          { kind: 'Namespace', name: 'default' },
          ['admission'],
          'A new pod in namespace default would be refused.',
        ),
      ]
    : [];
}

/** A webhook that is down may block other requests than a creation. */
async function refusedDeletion(context: DrillContext): Promise<Objection[]> {
  const { kind, name } = context.app.target;
  const [pod] = await livePods(context);
  if (!pod) return [];
  const path = `/api/v1/namespaces/${context.namespace}/pods/${pod.metadata.name}?dryRun=All`;
  const calls = [{ method: 'DELETE' }, { method: 'PATCH', body: { metadata: { annotations: { trial: 'yes' } } } }];
  const errors = await Promise.all(calls.map((call) => context.api(path, call).catch(messageOf)));
  return errors.some((error) => typeof error === 'string' && error.includes('failed calling webhook'))
    ? [
        objectTo(
          { kind, name },
          ['admission'],
          `A pod of ${name} cannot be changed or deleted, because a webhook does not answer.`,
        ),
      ]
    : [];
}
