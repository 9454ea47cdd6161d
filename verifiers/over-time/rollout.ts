import type { Verifier } from '../../src/api/app.ts';
import { liveWorkload } from '../../src/api/live.ts';
import { fail, pass, unknown } from '../../src/api/observation.ts';
import { judgeReplies } from '../replies.ts';
import { awaitPods } from './pods.ts';
import { type Traffic, withTraffic } from './traffic.ts';

/** The settings of `rollsOut`. */
export interface RolloutOptions {
  /** No request may fail during the rollout. Without this, the rollout only has to finish. */
  traffic?: Traffic;
  /** How long the rollout may take. The default is 120. */
  seconds?: number;
}

/** Restarts the workload as `kubectl rollout restart` does, and watches the rollout. Its id is `rollout`. */
export function rollsOut(name: string, { traffic, seconds = 120 }: RolloutOptions = {}): Verifier {
  return {
    id: 'rollout',
    title: `${name} can be deployed${traffic ? ' with no failed request' : ''}`,
    kind: 'traffic',
    disrupts: `start a rollout of ${name}${traffic ? ', and send requests until it ends' : ''}`,
    async observe(context) {
      const [earlier, workload] = [await awaitPods(context, name, seconds), await liveWorkload(context, name)];
      if (earlier || !workload) return fail(`The last rollout has not finished: ${earlier}.`, 'unfinished');
      const restart = async () => {
        const annotations = { 'kubectl.kubernetes.io/restartedAt': new Date().toISOString() };
        await context.kube.patch(workload.kind, name, { spec: { template: { metadata: { annotations } } } });
        return awaitPods(context, name, seconds);
      };
      const { result, replies } = traffic
        ? await withTraffic(context, traffic, restart)
        : { result: await restart(), replies: [] };
      const failure = judgeReplies(replies, traffic ?? {}, 'requests', 'During the rollout, ');
      if (failure) return failure;
      // With traffic, a slow rollout may be a part of the fix.
      const late = `The rollout did not finish in ${seconds} s: ${result}.`;
      if (result) return traffic ? unknown(late) : fail(late, 'unfinished');
      return pass(traffic ? `All ${replies.length} requests were answered during a rollout.` : 'The rollout finished.');
    },
  };
}
