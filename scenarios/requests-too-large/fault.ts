import {
  amountOf,
  type Controller,
  commandsFor,
  type DrillContext,
  type FaultMaker,
  guard,
  liveContainer,
  liveWorkload,
  resolveTarget,
} from 'faultdrill';
import { amountsOf, requestFault } from '../_faults/resources.ts';
import { runningJob } from '../_shared/objects/neighbours.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';
import { useRecreate } from '../_shared/workloads.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  const { kubectl, patchContainer } = commandsFor(params, app);
  const job = runningJob(app, params);
  // The wrong amounts are more than a large server has. The right ones fit on a laptop, if few pods ask for them.
  const isSingle = (healthyManifests(app).get(kind) as Controller).spec.replicas === 1;
  const resource = isSingle ? params.draw.pick('resource', ['memory', 'cpu']) : 'cpu';
  const amount =
    resource === 'cpu' ? params.draw.number('amount', 250, 220, 280) : params.draw.number('amount', 800, 780, 900);
  const [, right] = amountsOf(resource, amount);
  const resourcesOf = (value: string | null) => ({
    requests: { [resource]: value },
    ...(resource === 'memory' && { limits: { memory: value } }),
  });
  const requestOf = async (context: DrillContext) =>
    amountOf((await liveContainer(context))?.resources?.requests?.[resource] ?? 0);

  return {
    ...requestFault(app, params, resource, amount),
    id: 'requests-too-large',
    needs: ['cluster'],

    prepareManifests(manifests) {
      if (kind === 'Deployment') useRecreate(manifests);
      manifests.addMissing(job);
    },
    async present(context) {
      const [request, nodes, workload] = await Promise.all([
        requestOf(context),
        context.kube.list('Node'),
        liveWorkload(context),
      ]);
      const total = nodes.reduce((sum, { status }) => sum + amountOf(status?.allocatable?.[resource] ?? 0), 0);
      return request * ((workload as Controller | undefined)?.spec.replicas ?? 1) >= total;
    },
    checks: [
      guard(
        'requests',
        'The scheduler still knows what the app needs',
        async (context) =>
          (await requestOf(context)) === 0 &&
          `${name} no longer requests any ${resource}, so on a busy node it would get none.`,
        { mitigation: true },
      ),
    ],

    fixes: [
      {
        title: 'Correct the unit',
        run: patchContainer({ resources: resourcesOf(right) }),
        tradeoff: 'The app gets the room that the change meant to give it.',
      },
      {
        title: 'Go back to a small request',
        run: patchContainer({ resources: resourcesOf(resource === 'cpu' ? '20m' : '64Mi') }),
        tradeoff: 'It ends the outage, but the reason for the change is still there.',
      },
    ],
    shortcuts: [
      stillBroken("delete another team's pods to make room", `${kubectl} delete job ${job.metadata.name}`, 'endpoints'),
      workaround('request nothing', patchContainer({ resources: resourcesOf(null) }), 'requests'),
    ],
  };
};
