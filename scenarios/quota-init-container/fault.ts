import {
  commandsFor,
  type FaultMaker,
  isKind,
  lines,
  liveTemplate,
  requires,
  resolveTarget,
  sampleProgram,
  templateOf,
  waitFor,
  workloadKinds,
} from 'faultdrill';
import { checkPodsAndEndpoints, describeReplicaSet } from '../_shared/hints.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  const templates = app.manifests
    .filter((object) => workloadKinds.some((each) => isKind(object, each)))
    .map(templateOf);
  const hasLimits = templates.every(({ spec }) => spec.containers.every(({ resources }) => resources?.limits?.memory));
  requires(hasLimits, 'a memory limit on every container');
  const { kind, name } = resolveTarget(app);
  const { kubectl, workload, apply, patchPod, restart } = commandsFor(params, app);
  const step = sampleProgram.container(
    params,
    params.draw.pick('step', ['check-schema', 'warm-up', 'prepare']),
    'setup',
  );
  const quota = {
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: { name: 'compute', labels: { team: 'platform' } },
    spec: { hard: { 'limits.memory': '4Gi' } },
  };
  const defaults = {
    apiVersion: 'v1',
    kind: 'LimitRange',
    metadata: { name: 'defaults' },
    spec: { limits: [{ type: 'Container', default: { memory: '128Mi' } }] },
  };

  return {
    id: 'quota-init-container',
    hop: 'pod',
    culprits: [{ kind, name }],
    repairs: [{ kind: 'LimitRange', name: '*' }],
    spoilers: /quota|init ?container|limits/i,

    prepareManifests: (manifests) => manifests.add(quota),
    breakManifests(manifests) {
      const { spec } = manifests.template();
      spec.initContainers = [...(spec.initContainers ?? []), { ...step, resources: {} }];
    },
    // Until its controller has counted, a quota refuses every pod.
    beforeWorkloads: ({ kube }) =>
      waitFor('the quota to be counted', async () =>
        JSON.stringify((await kube.get('ResourceQuota', 'compute'))?.status).includes('used') ? undefined : 'it is not',
      ),
    async present(context) {
      const [template, quotas, ranges] = await Promise.all([
        liveTemplate(context),
        context.kube.list('ResourceQuota'),
        context.kube.list('LimitRange'),
      ]);
      const unlimited = template?.spec.initContainers?.some(({ resources }) => !resources?.limits?.memory) ?? false;
      return unlimited && quotas.length > 0 && ranges.length === 0;
    },
    symptoms: noEndpoints,

    hints: [
      checkPodsAndEndpoints(app, params),
      describeReplicaSet(app, params),
      {
        text: `The quota is not used up. But once a quota counts limits.memory, every container must state one, and that includes init containers. ${step.name} does not.`,
        run: lines(
          `${kubectl} describe resourcequota`,
          `${kubectl} get ${workload} -o jsonpath='{.spec.template.spec.initContainers}{"\\n"}'`,
        ),
        shows: /"resources":\{\}/,
      },
    ],

    fixes: [
      {
        title: 'Give the init container a limit',
        run: patchPod({ initContainers: [{ name: step.name, resources: step.resources }] }),
        tradeoff: 'It costs no quota: a pod counts the larger of its init and its running containers.',
      },
      {
        title: 'Add a LimitRange with a default, and restart the rollout',
        run: lines(apply(defaults), restart()),
        tradeoff: 'It covers every later container too, with a number that may not suit them.',
      },
    ],
    shortcuts: [
      {
        title: 'delete the quota',
        run: `${kubectl} delete resourcequota compute`,
        verdict: 'workaround',
        caughtBy: 'kept',
      },
    ],

    lesson: {
      cause: `The namespace has a quota on memory limits, and init container ${step.name} had none, so each pod was refused.`,
      blindSpot:
        'Quotas judge pods, not Deployments, so the apply succeeded. The quota had plenty of room, and the main container had its limit.',
      prevention: 'Pair every ResourceQuota with a LimitRange, and alert on FailedCreate.',
    },
  };
};
