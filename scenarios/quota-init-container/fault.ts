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
  workloadKinds,
} from 'faultdrill';
import { docsAt, replicaSetEvents } from '../_shared/hints.ts';
import { quota } from '../_shared/objects/admission.ts';
import { workaround } from '../_shared/shortcuts.ts';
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
  // Limits for a whole pod are on by default since Kubernetes 1.34.
  const hasPodLimits = Number(params.kubernetes?.split('.')[1] ?? 34) >= 34;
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

    prepareManifests(manifests) {
      manifests.add(quota({ 'limits.memory': '4Gi' }));
      const { spec } = manifests.template();
      spec.initContainers = [...(spec.initContainers ?? []), { ...step }];
    },
    breakManifests(manifests) {
      const added = manifests.template().spec.initContainers?.find((container) => container.name === step.name);
      Object.assign(added ?? {}, { resources: {} });
    },
    async present(context) {
      const [template, quotas, ranges] = await Promise.all([
        liveTemplate(context),
        context.kube.list('ResourceQuota'),
        context.kube.list('LimitRange'),
      ]);
      const unlimited = template?.spec.initContainers?.some(({ resources }) => !resources?.limits?.memory) ?? false;
      return unlimited && !template?.spec.resources?.limits?.memory && quotas.length > 0 && ranges.length === 0;
    },
    symptom: 'no pod was created',
    symptoms: noEndpoints,

    hints: [
      {
        text: `The Deployment was accepted, but it has no pods. A pod is checked again when the ReplicaSet creates it. The ReplicaSet's events say which rule forbids the ${name} pods.`,
        ...replicaSetEvents(app, params),
      },
      {
        text: 'The message names a ResourceQuota. It does not say that the quota is exceeded. It says that something must be specified, and for which container. See what the quota covers, and how much of it is used.',
        run: `${kubectl} describe resourcequota compute`,
        shows: /limits.memory/,
      },
      {
        text: `The ResourceQuota is not used up. But when a quota covers limits.memory, every container must set a memory limit, including init containers. The init container ${step.name} does not set one.`,
        run: lines(
          `${kubectl} describe resourcequota`,
          `${kubectl} get ${workload} -o jsonpath='{.spec.template.spec.initContainers}{"\\n"}'`,
        ),
        shows: /"resources":\{\}/,
      },
    ],

    fixes: [
      {
        title: 'Give the init container a memory limit',
        run: patchPod({ initContainers: [{ name: step.name, resources: step.resources }] }),
        tradeoff:
          'It uses no extra quota here. A pod is charged for its largest init container or for the sum of its app containers, whichever is higher.',
      },
      {
        title: 'Add a LimitRange with a default memory limit, and restart the rollout',
        run: lines(apply(defaults), restart()),
        tradeoff:
          'The default also applies to every future container that sets no limit, and the value may be wrong for some of them.',
      },
      ...(hasPodLimits
        ? [
            {
              title: 'Set a memory limit for the whole pod',
              run: patchPod({ resources: { limits: { memory: '256Mi' } } }),
              tradeoff: 'It covers every container that is added later. It needs Kubernetes 1.34 or newer.',
            },
          ]
        : []),
    ],
    shortcuts: [
      workaround(
        'give the init container a memory limit of 0',
        patchPod({ initContainers: [{ name: step.name, resources: { limits: { memory: '0' } } }] }),
        'intact',
      ),
      workaround('delete the init container', patchPod({ initContainers: null }), 'intact'),
      workaround('delete the ResourceQuota', `${kubectl} delete resourcequota compute`, 'kept'),
    ],

    lesson: {
      cause: `The namespace had a ResourceQuota on memory limits, and the init container ${step.name} set no memory limit, so the API server rejected every new ${name} pod.`,
      blindSpot:
        'A memory quota is checked when a pod is created, not when a Deployment is applied, so `kubectl apply` succeeded. The quota was far from used up, and the main container had a limit.',
      prevention:
        'Add a LimitRange with defaults to every namespace that has a CPU or memory quota. Alert on FailedCreate events.',
      docs: docsAt('concepts/policy/resource-quotas'),
    },
  };
};
