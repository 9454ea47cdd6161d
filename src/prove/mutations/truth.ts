// Finds out whether a drill really lasts, without the reasoning of `verify`: every pod is restarted.

import { contextIn, placed } from '../../api/namespaces.ts';
import type { RunningDrill } from '../../drill/running.ts';
import { observeAll } from '../../drill/verify/observe.ts';
import { pathChecks } from '../../drill/verify/paths.ts';
import { settle } from '../../drill/verify/pending.ts';
import { verdictLimits } from '../../drill/verify/stuck-pods.ts';
import { isWorkload } from '../../kube/kinds.ts';
import type { Controller } from '../../kube/objects.ts';
import { unfinished } from '../../kube/rollout.ts';
import { getWorkload } from '../../kube/workload.ts';
import { scaled } from '../../util/deadline.ts';
import { groupBy } from '../../util/group.ts';
import { pollPatiently } from '../../util/poll.ts';
import { removePods } from '../play.ts';

/** Returns what no longer works afterwards, if anything. */
export async function failureAfterRestart(drill: RunningDrill): Promise<string | undefined> {
  const { plan, context } = drill;
  // Nothing would bring a bare Pod back.
  const workloads = plan.objects
    .filter((object) => isWorkload(object) && object.kind !== 'Pod')
    .map((each) => placed(each, context.namespace));
  for (const [namespace, own] of groupBy(workloads, ({ metadata }) => metadata.namespace))
    await removePods(contextIn(context, namespace), own);

  const obstacle = async () => {
    const live = await Promise.all(
      workloads.map(({ kind, metadata }) =>
        getWorkload(contextIn(context, metadata.namespace).kube, kind, metadata.name),
      ),
    );
    const stuck = live
      .map((each, index) => (each ? unfinished(each as Controller) : `${workloads[index]?.metadata.name} is gone`))
      .find(Boolean);
    if (stuck) return stuck;
    // The app's own guards are those that know its data.
    const checks = [
      ...pathChecks(plan),
      ...(plan.app.newPodChecks ?? []),
      ...plan.app.checks.filter(({ kind }) => kind === 'guard'),
    ];
    const failed = (await observeAll(drill, checks)).find(({ status }) => status !== 'pass');
    return failed && `${failed.id}: ${failed.evidence}`;
  };
  await settle(drill, verdictLimits).catch(() => {});
  await context.awaitRouting();
  return pollPatiently(obstacle, (found) => !found, {
    seconds: scaled(20 + (plan.app.startSeconds ?? 0)),
    everyMs: 1000,
  });
}
