// Sends the requests from a Job in the cluster.
import { randomBytes } from 'node:crypto';
import type { Pod } from '../../kube/objects.ts';
import { missingRights, rightsIn } from '../../kube/rights.ts';
import { agentContainer } from '../../probe/agent.ts';
import { NotRun, runJob } from '../../probe/job.ts';
import { adapt, type Placement, placementIn } from '../../probe/placement.ts';
import { textsIn } from '../../secrets/values.ts';
import { scaled } from '../../util/deadline.ts';
import type { PlanResults } from '../../workload/agent/messages.ts';
import type { ClusterConnection } from '../connection.ts';
import { credentialsOf, secretsFor } from './credentials.ts';
import type { CheckOptions, Prober } from './options.ts';

export interface JobProber extends Prober {
  /** What has worked in a namespace, or else what should. */
  placementIn(namespace: string, pods?: Pod[]): Promise<Placement>;
}

export function jobProber(
  { api, kube, image, runId }: ClusterConnection,
  { from, config }: Pick<CheckOptions, 'from' | 'config'>,
): JobProber {
  const placements = new Map<string, Promise<Placement>>();
  const placementFor = (namespace: string, pods: Pod[] = []) => {
    if (!placements.has(namespace)) placements.set(namespace, placementIn(kube, namespace, pods, config?.probe));
    return placements.get(namespace) as Promise<Placement>;
  };
  return {
    placementIn: placementFor,
    async send(plans, { namespace: target, pods }, isUrgent) {
      const namespace = from?.namespace ?? target;
      const questions = plans.map(({ question }) => question);
      const credentials = questions.flatMap(credentialsOf);
      const hidesInput =
        credentials.length > 0 && (await missingRights(api, rightsIn(namespace, { create: 'secrets' }))).length === 0;
      // A readiness probe's header is in the spec of the namespace's own pods anyway.
      const shown =
        credentials.length > 0 && namespace === target ? textsIn(pods.map(({ spec }) => spec)).join('\n') : '';
      if (!hidesInput && credentials.some((each) => !shown.includes(each)))
        return new NotRun(
          `a request has a credential, and you may not create the Secret in ${namespace} that would keep it out of the pod's spec. Give the header as a secretKeyRef in --config`,
          '',
        );
      const longest = Math.max(...plans.map(({ question }) => question.timeout ?? 0));
      const common = {
        runId,
        labels: from?.labels,
        secrets: secretsFor(questions),
        hidesInput,
        seconds: scaled(240) + Math.ceil(4 * longest),
      };
      const container = agentContainer(image, 'probe', plans);
      for (;;) {
        const placement = await placementFor(namespace, pods);
        const job = { ...common, container, placement, name: `faultdrill-check-${randomBytes(4).toString('hex')}` };
        const canAvoid = (reason: string) => Boolean(adapt(placement, reason, pods));
        const results = await runJob<PlanResults[]>(api, kube, namespace, job, isUrgent ? 6 : scaled(120), canAvoid);
        const next = results instanceof NotRun && adapt(placement, results.reported, pods);
        if (!next) return results;
        placements.set(namespace, Promise.resolve(next));
      }
    },
  };
}
