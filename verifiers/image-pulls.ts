import type { Verifier } from '../src/api/app.ts';
import { liveContainer, liveTemplate } from '../src/api/live.ts';
import { scaled } from '../src/util/deadline.ts';
import { poll } from '../src/util/poll.ts';
import { guard } from './combinators.ts';
import { withTrialPod } from './trial-pod.ts';

/**
 * A guard that a node which does not have the workload's image could get it. It starts a pod that must pull that image
 * with the workload's credentials. Its id is `pulls`.
 */
export function imagePulls(name: string): Verifier {
  return guard(
    'pulls',
    `A new node could run ${name}`,
    async (context) => {
      const [template, container] = await Promise.all([liveTemplate(context, name), liveContainer(context, name)]);
      if (!template || !container) return undefined;
      const { image, imagePullPolicy, securityContext, resources } = container;
      if (imagePullPolicy === 'Never') return `${name} now runs only on a node that already has its image.`;
      const trial = { name: 'pull', image, imagePullPolicy: 'Always', command: ['true'], securityContext, resources };
      const seen = await withTrialPod(context.kube, template, { containers: [trial] }, (status) => {
        const outcome = async () => {
          const [{ imageID, state } = {}] = (await status())?.containerStatuses ?? [];
          return imageID ? 'pulled' : /Image/.test(state?.waiting?.reason ?? '') && 'failed';
        };
        return poll(outcome, Boolean, { seconds: scaled(60) });
      });
      if (!seen) throw new Error('a pod that tries to pull the image did not start');
      return seen === 'failed' && `${name} runs from a copy on the node. A pull of ${image} fails.`;
    },
    { mitigation: true },
  );
}
