import type { Controller, KubeObject } from '../../kube/objects.ts';
import { unfinished } from '../../kube/rollout.ts';
import { poll, waitFor } from '../../util/poll.ts';
import { hasHistory, isWorkload } from '../plan/plan.ts';
import type { RunningDrill } from '../running.ts';
import { outageLimits, verdictLimits } from '../verify/pending.ts';
import { pendingIn } from '../verify/verify.ts';

/** Puts the plan's app on a clean cluster, with its faults in it from the first pod on. Only pods wait for `images`. */
export async function deploy(drill: RunningDrill, images?: Promise<void>): Promise<void> {
  const { plan, context } = drill;
  await Promise.all([drill.site.cluster && makeNamespace(drill), plan.app.prepare?.(context)]);
  for (const object of plan.objects) if (!isWorkload(object)) await apply(drill, object);
  await images;
  await deployWorkloads(drill, () => true);
  for (const fault of plan.faults) {
    if (!fault.inject) continue;
    await settle(drill, verdictLimits);
    await fault.inject(context);
  }
}

/** History is written while the cluster is still quiet, and then all pods are asked for at once. */
export async function deployWorkloads(drill: RunningDrill, isWanted: (object: KubeObject) => boolean): Promise<void> {
  const { plan, context } = drill;
  const revisions = plan.revisions.map(({ objects }) => objects.filter(isWorkload).filter(isWanted));
  for (const fault of plan.faults) await fault.beforeWorkloads?.(context);
  for (const earlier of revisions.slice(0, -1).map((objects) => objects.filter(hasHistory))) {
    for (const object of earlier) await apply(drill, idle(object));
    for (const { metadata } of earlier) {
      const obstacle = async () => unfinished((await context.kube.get('Deployment', metadata.name)) as Controller);
      await waitFor('an earlier revision to be recorded', obstacle, 90, 20);
    }
  }
  await Promise.all((revisions.at(-1) ?? []).map((object) => apply(drill, object)));
}

async function apply({ plan, context }: RunningDrill, object: KubeObject): Promise<void> {
  const strict = !plan.faults.some((fault) => fault.unvalidated);
  await context.kube.apply(object, { strict });
}

/** Waits until every pod is ready or plainly never will be. */
export function settle(drill: RunningDrill, limits = outageLimits): Promise<void> {
  const pending = pendingIn(drill, limits);
  return waitFor('the pods to settle', async () => (await pending())?.what, 150);
}

async function makeNamespace({ context: { kube, namespace } }: RunningDrill): Promise<void> {
  await kube.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  // A pod made before this would be refused, and leave an event that has nothing to do with the drill.
  await waitFor('the namespace', async () =>
    (await poll(() => kube.get('ServiceAccount', 'default'), Boolean, { seconds: 1, everyMs: 30 }))
      ? undefined
      : 'it has no ServiceAccount',
  );
}

/** With no replicas, an earlier revision enters the history without ever serving. */
const idle = (object: KubeObject): KubeObject => ({ ...object, spec: { ...(object as Controller).spec, replicas: 0 } });
