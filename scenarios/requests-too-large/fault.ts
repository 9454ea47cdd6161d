import {
  amountOf,
  type Controller,
  commandsFor,
  type DrillContext,
  type FaultMaker,
  guard,
  lines,
  liveContainer,
  liveWorkload,
  resolveTarget,
} from 'faultdrill';
import { docsAt } from '../_shared/docs.ts';
import { podWarnings } from '../_shared/hints.ts';
import { runningJob } from '../_shared/objects/neighbours.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { useRecreate } from '../_shared/workloads.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  const { kubectl, workload, patchContainer } = commandsFor(params, app);
  const job = runningJob(app, params);
  // The wrong amounts are more than a large server has. The right ones fit on a laptop, if few pods ask for them.
  const isSingle = (healthyManifests(app).get(kind) as Controller).spec.replicas === 1;
  const resource = isSingle ? params.draw.pick('resource', ['memory', 'cpu']) : 'cpu';
  const amount =
    resource === 'cpu' ? params.draw.number('amount', 250, 220, 280) : params.draw.number('amount', 800, 780, 900);
  const [wrong, right] = resource === 'cpu' ? [`${amount}`, `${amount}m`] : [`${amount}Gi`, `${amount}Mi`];
  const resourcesOf = (value: string | null) => ({
    requests: { [resource]: value },
    ...(resource === 'memory' && { limits: { memory: value } }),
  });
  const requestOf = async (context: DrillContext) =>
    amountOf((await liveContainer(context))?.resources?.requests?.[resource] ?? 0);

  return {
    id: 'requests-too-large',
    needs: ['cluster'],
    hop: 'pod',
    culprits: [{ kind, name }],
    spoilers: /insufficient|\bunit\b|\bcpu\b/i,

    prepareManifests(manifests) {
      if (kind === 'Deployment') useRecreate(manifests);
      manifests.addMissing(job);
    },
    breakManifests(manifests) {
      const { requests = {}, limits = {} } = manifests.container().resources ?? {};
      requests[resource] = wrong;
      if (resource === 'memory') limits.memory = wrong;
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
    symptom: 'the pods stayed Pending',
    symptoms: noEndpoints,

    hints: [
      {
        text: 'One part of the app has no running pod. List all the pods, and look for one that has no node.',
        run: `${kubectl} get pods -o wide`,
        shows: /Pending/,
      },
      {
        text: 'A Pending pod with no node has not been scheduled. The scheduler says why in an event. It adds up what pods request, and does not look at what they really use.',
        ...podWarnings(app, params, new RegExp(`Insufficient ${resource}`)),
      },
      {
        text: `Each ${name} pod requests ${resource === 'cpu' ? `${amount} whole CPUs, because the unit is missing. A thousandth of a CPU is written with an m` : `${amount} gibibytes of memory, because the unit is Gi where Mi was meant`}. No node has that much, so making room would not help.`,
        run: lines(
          `${kubectl} describe ${workload} | grep -A 2 Requests`,
          'kubectl describe nodes | grep -A 5 Allocatable',
        ),
        shows: new RegExp(`${resource}: +${wrong}`),
      },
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
      {
        title: "delete another team's pods to make room",
        run: `${kubectl} delete job ${job.metadata.name}`,
        verdict: 'broken',
        caughtBy: 'endpoints',
      },
      {
        title: 'request nothing',
        run: patchContainer({ resources: resourcesOf(null) }),
        verdict: 'workaround',
        caughtBy: 'requests',
      },
    ],

    lesson: {
      cause: `${name} requested ${wrong} of ${resource} where ${right} was meant. No node has that much, so its pods stayed Pending.`,
      blindSpot: `${wrong} is a valid quantity, so the change was accepted. The node's graphs showed use, but the scheduler decides by requests.`,
      prevention:
        'Give the namespace a LimitRange with a maximum, so that the API server refuses such a pod, and alert on pods that stay Pending.',
      docs: docsAt('concepts/configuration/manage-resources-containers'),
    },
  };
};
