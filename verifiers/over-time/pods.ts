import type { DrillContext } from '../../src/api/app.ts';
import { livePods, liveWorkload } from '../../src/api/live.ts';
import { type Controller, hasEnded, isReady } from '../../src/kube/objects.ts';
import { unfinished } from '../../src/kube/rollout.ts';
import { scaled } from '../../src/util/deadline.ts';
import { poll } from '../../src/util/poll.ts';

/** Waits until the workload has only ready pods of its latest template. Returns what is missing if time runs out. */
export function awaitPods(
  context: DrillContext,
  name: string,
  seconds: number,
  oldUids: unknown[] = [],
): Promise<string | undefined> {
  const obstacle = async () => {
    const [workload, pods] = await Promise.all([liveWorkload(context, name), livePods(context, name)]);
    if (!workload) return `${name} is gone`;
    const running = pods.filter((pod) => !hasEnded(pod));
    if (running.some(({ metadata }) => metadata.deletionTimestamp || oldUids.includes(metadata.uid)))
      return unfinished(workload as Controller) ?? `${name} still has old pods`;
    return (
      unfinished(workload as Controller) ??
      (running.length > 0 && running.every(isReady) ? undefined : `a pod of ${name} is not ready`)
    );
  };
  return poll(obstacle, (found) => !found, { seconds: scaled(seconds), everyMs: 200 });
}
