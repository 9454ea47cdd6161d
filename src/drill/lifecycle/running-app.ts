// Breaks an app that `startsHealthy`, once it runs.
import { isDeepStrictEqual } from 'node:util';
import { contextIn } from '../../api/namespaces.ts';
import { podSelectorOf } from '../../api/target.ts';
import { groupKindOf, isKind, isWorkload, keyOf, versionsOf } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { ownerOf } from '../../kube/workload.ts';
import { waitFor } from '../../util/poll.ts';
import type { RunningDrill } from '../running.ts';
import { apply, applyQuota, applyWorkloads } from './apply.ts';

/** The same drill, with the objects that its app has before any fault. */
export function withoutFaults(drill: RunningDrill): RunningDrill {
  const objects = drill.plan.desired.healthy;
  const revisions = [{ change: { subject: 'Deploy' }, objects, faults: [] }];
  return { ...drill, plan: { ...drill.plan, faults: [], objects, revisions } };
}

/** Puts the plan's faults into its healthy app. */
export const breakRunningApp = (drill: RunningDrill): Promise<void> => change(drill.plan.desired.healthy, drill, true);

/** Takes the plan's faults out again. Without `withNewWorkloads`, pods that already are as they should be keep running. */
export const mendRunningApp = (drill: RunningDrill, withNewWorkloads: boolean): Promise<void> =>
  change(drill.plan.objects, withoutFaults(drill), withNewWorkloads);

/** A workload is created again, because a rolling update would keep its old pods serving. */
async function change(from: KubeObject[], to: RunningDrill, withNewWorkloads: boolean): Promise<void> {
  const changed = versionsOf(from, to.plan.objects).filter(({ before, after }) => !isDeepStrictEqual(before, after));
  const workloads = withNewWorkloads ? changed.map(({ object }) => object).filter(isWorkload) : [];
  await Promise.all(workloads.map((workload) => removeWithPods(to, workload)));
  for (const { object, after } of changed) {
    const { name, namespace } = object.metadata;
    if (!after) await contextIn(to.context, namespace).kube.remove(groupKindOf(object), name);
    else if (!workloads.includes(object)) await (isKind(object, 'ResourceQuota') ? applyQuota : apply)(to, object);
  }
  await applyWorkloads(to, (object) => workloads.some((workload) => keyOf(workload) === keyOf(object)));
}

/** Long enough for a database to close its files. A program that ignores SIGTERM would take 30 s. */
const graceSeconds = 3;

async function removeWithPods({ context, environment }: RunningDrill, workload: KubeObject): Promise<void> {
  const { kube, namespace } = contextIn(context, workload.metadata.namespace);
  const { name } = workload.metadata;
  await kube.remove(workload.kind, name);
  const obstacle = async () => {
    const owned = await Promise.all(
      ['Pod', 'ReplicaSet', 'ControllerRevision'].map((kind) => kube.list(kind, podSelectorOf(workload))),
    );
    const left = owned.flat().filter((object) => ownerOf(object) === name);
    for (const { kind, metadata } of left) {
      if (kind !== 'Pod' || (metadata.deletionGracePeriodSeconds ?? 0) <= graceSeconds) continue;
      const body = { gracePeriodSeconds: graceSeconds };
      await environment.api(`/api/v1/namespaces/${namespace}/pods/${metadata.name}`, { method: 'DELETE', body });
    }
    return left[0] && `${left[0].kind} ${left[0].metadata.name} is still there`;
  };
  await waitFor(`${name} to be removed`, obstacle);
}
