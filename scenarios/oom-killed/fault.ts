import type { Pending } from 'faultdrill';
import {
  amountOf,
  commandsFor,
  type DrillContext,
  dryRunPod,
  type FaultMaker,
  guard,
  type KubeObject,
  lines,
  livePods,
  liveTemplate,
  resolveTarget,
  steady,
  waits,
} from 'faultdrill';
import { requireApi } from '../_apps/bookshop/api.ts';
import { memoryLimitFault } from '../_faults/resources.ts';
import { podList } from '../_shared/hints.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';
import { comesAndGoes } from '../_shared/symptoms.ts';

/** The kubelet reports the end of a container a moment after its requests have failed. */
async function untilOneHasEnded(context: DrillContext): Promise<Pending | undefined> {
  const statuses = (await livePods(context)).flatMap(({ status }) => status?.containerStatuses ?? []);
  const hasEnded = statuses.some(({ state, lastState }) => state?.terminated ?? lastState?.terminated);
  return hasEnded ? undefined : { what: 'no container has ended' };
}

export const fault: FaultMaker = (app, params) => {
  const { kind, name, service } = resolveTarget(app);
  requireApi(app, params);
  const { kubectl, workload, patch, patchContainer, restart } = commandsFor(params, app);
  const [tooLow, enough] = [`${params.draw.number('limit', 48, 44, 56)}Mi`, '192Mi'];
  const isDefault = params.draw.pick('source', [false, true]);
  const limitRange = (memory: string): KubeObject => ({
    apiVersion: 'v1',
    kind: 'LimitRange',
    metadata: { name: 'defaults', labels: { team: app.team } },
    spec: { limits: [{ type: 'Container', default: { memory }, defaultRequest: { memory: '32Mi' } }] },
  });
  const setLimit = (memory: string | null) => patchContainer({ resources: { limits: { memory } } });

  /** A LimitRange may add the limit, so the API server is asked what a new pod would get. */
  async function limitOfNewPod(context: DrillContext): Promise<number> {
    const template = await liveTemplate(context);
    const pod = template && (await dryRunPod(context, template));
    return amountOf((typeof pod === 'object' && pod.spec.containers[0]?.resources?.limits?.memory) || 0) || Infinity;
  }
  const base = memoryLimitFault(app, params, tooLow);

  return {
    ...base,
    id: 'oom-killed',
    hop: 'process',
    culprits: [isDefault ? { kind: 'LimitRange', name: 'defaults' } : { kind, name }],
    repairs: [{ kind, name }],

    prepareManifests(manifests) {
      if (!isDefault) return;
      manifests.add(limitRange(enough));
      delete manifests.container().resources?.limits;
    },
    breakManifests(manifests) {
      if (isDefault) manifests.add(limitRange(tooLow));
      else Object.assign(manifests.container().resources ?? {}, { limits: { memory: tooLow } });
    },
    present: async (context) => (await limitOfNewPod(context)) <= amountOf(tooLow),
    checks: [
      steady({ service, app: name, path: '/api/orders' }, 2),
      guard(
        'limit',
        'One pod cannot use up a whole node',
        async (context) =>
          (await limitOfNewPod(context)) > amountOf('8Gi') &&
          `A new pod of ${name} would have no memory limit, or one too high to have an effect.`,
      ),
    ],
    symptom: 'the pods restarted under load',
    symptoms: comesAndGoes,
    waits: [waits.forOutage(untilOneHasEnded)],

    hints: [
      {
        text: `nginx answers, so look at what is behind it. Send a few requests, and then list the ${name} pods. Look at the RESTARTS column.`,
        ...podList(app, params),
      },
      base.hints[1],
      {
        text: `OOMKilled and exit code 137 mean that the kernel killed the process for passing its memory limit. The API needs about 80Mi once it serves requests, and its limit is ${tooLow}. ${isDefault ? "The Deployment sets no limit, so the pods get the namespace's default from a LimitRange." : 'The limit is in the Deployment.'}`,
        run: isDefault ? `${kubectl} describe limitrange` : `${kubectl} describe ${workload} | grep -A 1 Limits`,
        shows: new RegExp(tooLow),
      },
    ],

    fixes: [
      {
        title: 'Give the container a memory limit with room to spare',
        run: patchContainer({ resources: { requests: { memory: '96Mi' }, limits: { memory: enough } } }),
        tradeoff: 'The request now matches the real use too, so the scheduler does not put too many pods on one node.',
      },
      isDefault
        ? {
            title: "Raise the namespace's default, and replace the pods",
            run: lines(patch('limitrange/defaults', { spec: limitRange(enough).spec }), restart()),
            tradeoff:
              'It also raises the limit of every other pod that sets none. A default is applied only when a pod is created.',
          }
        : {
            title: 'Raise only the limit',
            run: setLimit('128Mi'),
            tradeoff:
              'The pods use more than they request, so they are among the first to be evicted when the node is short of memory.',
          },
    ],
    shortcuts: [
      workaround(
        'have no limit at all',
        isDefault ? lines(`${kubectl} delete limitrange defaults`, restart()) : setLimit(null),
        'limit',
      ),
      stillBroken('raise the limit too little', setLimit('60Mi'), 'steady'),
    ],

    lesson: {
      ...base.lesson,
      cause: `The API's memory limit was ${tooLow}${isDefault ? ", from the namespace's LimitRange" : ''}. That is enough to start, but not to serve requests, so the kernel killed it under its normal load.`,
      blindSpot:
        'An idle pod stayed under the limit, so the rollout succeeded and the probes passed. A process that is killed with SIGKILL writes nothing to its log.',
    },
  };
};
