import { randomUUID } from 'node:crypto';
import type { Verifier } from '../src/api/app.ts';
import { liveContainer, liveTemplate } from '../src/api/live.ts';
import { checkPodPrefix, type Pod } from '../src/kube/objects.ts';
import { scaled } from '../src/util/deadline.ts';
import { poll } from '../src/util/poll.ts';
import { guard } from './combinators.ts';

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
      const { imagePullSecrets, serviceAccountName, tolerations } = template.spec;
      const pod = `${checkPodPrefix}${randomUUID().slice(0, 5)}`;
      const trial = { name: 'pull', image, imagePullPolicy: 'Always', command: ['true'], securityContext, resources };
      const spec = {
        imagePullSecrets,
        serviceAccountName,
        tolerations,
        securityContext: template.spec.securityContext,
      };
      await context.kube.create<Pod>({
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: pod },
        spec: { ...spec, restartPolicy: 'Never', activeDeadlineSeconds: scaled(120), containers: [trial] },
      });
      const outcome = async () => {
        const [status] = (await context.kube.get('Pod', pod))?.status?.containerStatuses ?? [];
        return status?.imageID ? 'pulled' : /Image/.test(status?.state?.waiting?.reason ?? '') && 'failed';
      };
      const seen = await poll(outcome, Boolean, { seconds: scaled(60) }).finally(() => context.kube.remove('Pod', pod));
      if (!seen) throw new Error('a pod that tries to pull the image did not start');
      return seen === 'failed' && `${name} runs from a copy on the node. A pull of ${image} fails.`;
    },
    { mitigation: true },
  );
}
