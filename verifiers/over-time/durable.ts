import type { DrillContext, Verifier } from '../../src/api/app.ts';
import { livePods } from '../../src/api/live.ts';
import { fail, pass } from '../../src/api/observation.ts';
import { scaled } from '../../src/util/deadline.ts';
import { poll } from '../../src/util/poll.ts';
import { succeeds } from '../../src/util/succeeds.ts';
import { awaitPods } from './pods.ts';

/** Stores something, and returns a function that says whether it is still there. It throws if it cannot tell. */
export type Write = (context: DrillContext) => Promise<() => Promise<boolean>>;

/** A guard that writes something, deletes the workload's pods, and looks for it again. Its id is `durable`. */
export function keepsData(name: string, write: Write): Verifier {
  return {
    id: 'durable',
    title: `The data is still there after the pod of ${name} is replaced`,
    kind: 'guard',
    disrupts: `delete the pod of ${name}, to see that its data is still there afterwards`,
    async observe(context) {
      const isThere = await write(context);
      const pods = (await livePods(context, name)).map(({ metadata }) => metadata);
      // The pods get their grace period, so that two of them never use one volume.
      await context.sh(`${context.kubectl} delete pods --wait=false ${pods.map((pod) => pod.name).join(' ')}`);
      const missing = await awaitPods(
        context,
        name,
        90,
        pods.map(({ uid }) => uid),
      );
      if (missing) return fail(`The new pod did not come up: ${missing}.`, 'too few pods');
      // The Service needs a moment to send traffic to the new pod.
      await poll(() => succeeds(isThere()), Boolean, { seconds: scaled(10) });
      return (await isThere())
        ? pass('What was written before is still there.')
        : fail('What was written before is gone.', 'lost data');
    },
  };
}
