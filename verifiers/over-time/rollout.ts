import { fail, pass, unknown, type Verifier } from '../../src/api/app.ts';
import { liveWorkload } from '../../src/api/live.ts';
import { describeFailures } from '../replies.ts';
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
      if (earlier || !workload) return fail(`The last rollout has not finished: ${earlier}.`);
      const restart = async () => {
        const annotations = { 'kubectl.kubernetes.io/restartedAt': new Date().toISOString() };
        await context.kube.patch(workload.kind, name, { spec: { template: { metadata: { annotations } } } });
        return awaitPods(context, name, seconds);
      };
      const { result, replies } = traffic
        ? await withTraffic(context, traffic, restart)
        : { result: await restart(), replies: [] };
      const failure = describeFailures(replies, traffic ?? {});
      if (failure) return fail(`During the rollout, ${failure}`);
      // With traffic, a slow rollout may be a part of the fix.
      if (result) return (traffic ? unknown : fail)(`The rollout did not finish in ${seconds} s: ${result}.`);
      return pass(traffic ? `All ${replies.length} requests were answered during a rollout.` : 'The rollout finished.');
    },
  };
}
