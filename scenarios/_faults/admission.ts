import {
  type App,
  amountOf,
  type Controller,
  counted,
  type Hint,
  isKind,
  type KubeObject,
  type Labels,
  lines,
  liveTemplate,
  requires,
  type ScenarioParams,
  workloadKinds,
} from 'faultdrill';
import { docsAt } from '../_shared/hints.ts';
import { podTemplateOf, restartPods } from './pod-template.ts';
import type { PortableFault } from './portable.ts';
import { typoOf } from './typo.ts';

/** The hints of a fault for which the API server refuses the workload's pods. */
function refusedPods(app: App, params: ScenarioParams, shows: RegExp): [Hint, Hint] {
  const { kind, kubectl, listPods } = podTemplateOf(app, params);
  const controller = kind === 'Deployment' ? 'ReplicaSet' : kind;
  return [
    listPods('Are there any?', /No resources found/),
    {
      text: `There is no pod to describe, because none was created. The ${controller} says why in its events.`,
      run: `${kubectl} get events --field-selector reason=FailedCreate`,
      shows,
    },
  ];
}

const inAdmission = { level: 'intermediate', target: 'workload', layer: 'pod' } satisfies Partial<PortableFault>;
const refusalIsHidden =
  'No pod was failing, because none existed. The refusal was only in the events of the controller.';

export const missingServiceAccount: PortableFault = {
  ...inAdmission,
  id: 'missing-service-account',
  topics: ['security', 'admission'],
  make(app, params) {
    const { kind, name, template, kubectl, ...pod } = podTemplateOf(app, params);
    const right = template.spec.serviceAccountName ?? template.spec.serviceAccount ?? 'default';
    const wrong = right === 'default' ? `${name}-runtime` : typoOf(right, params.draw);
    return {
      ...pod.inWorkload,
      repairs: [{ kind: 'ServiceAccount', name: wrong }],
      breakManifests(manifests) {
        manifests.template().spec.serviceAccountName = wrong;
      },
      present: async (context) =>
        (await liveTemplate(context))?.spec.serviceAccountName === wrong &&
        !(await context.kube.get('ServiceAccount', wrong)),
      symptom: `no pod of ${name} was created`,
      hints: [
        ...refusedPods(app, params, /serviceaccount .* not found/),
        {
          text: `The pods of ${name} are to run as the ServiceAccount ${wrong}, which does not exist. They ran as ${right} before.`,
          run: `${kubectl} get serviceaccounts`,
        },
      ],
      fixes: [
        {
          title: `Run as ${right} again`,
          run: pod.setField(['serviceAccountName'], right),
          tradeoff: 'The app gets back the permissions that it had. A new ServiceAccount would have none of them.',
        },
      ],
      lesson: {
        cause: `${kind} ${name} named the ServiceAccount ${wrong}, which does not exist. So the API server refused each pod.`,
        blindSpot: refusalIsHidden,
        prevention:
          'Deploy a ServiceAccount together with its workload, and alert on a workload that has fewer pods than it wants.',
        docs: docsAt('concepts/security/service-accounts'),
      },
    };
  },
};

export const fullQuota: PortableFault = {
  ...inAdmission,
  id: 'full-quota',
  topics: ['resources', 'admission'],
  isAlone: true,
  make(app, params) {
    const { kind, name, kubectl, patch, newPods } = podTemplateOf(app, params);
    requires(kind !== 'ReplicationController', 'a workload that `kubectl rollout restart` supports');
    const workloads = app.manifests.filter((object) => workloadKinds.some((each) => isKind(object, each)));
    const podsOf = (objects: KubeObject[]) =>
      objects.reduce((sum, each) => sum + ((each as Controller).spec.replicas ?? 1), 0);
    const others = podsOf(workloads.filter((each) => each.kind !== kind || each.metadata.name !== name));
    const [quota, all] = ['team-budget', podsOf(workloads)];
    return {
      hop: 'pod',
      culprits: [{ kind: 'ResourceQuota', name: quota }],
      repairs: [{ kind, name }],
      breakManifests(manifests) {
        manifests.add({
          apiVersion: 'v1',
          kind: 'ResourceQuota',
          metadata: { name: quota },
          spec: { hard: { pods: String(others) } },
        });
        restartPods(manifests);
      },
      async present({ kube }) {
        const { hard } = ((await kube.get('ResourceQuota', quota))?.spec ?? {}) as { hard?: Labels };
        return amountOf(hard?.pods ?? all) < all;
      },
      symptom: `no pod of ${name} was created`,
      hints: [
        ...refusedPods(app, params, /exceeded quota/),
        {
          text: `ResourceQuota ${quota} allows ${counted(others, 'pod')} in this namespace. The app needs ${all}, and more during a rollout.`,
          run: `${kubectl} describe resourcequota ${quota}`,
        },
      ],
      fixes: [
        {
          title: 'Raise the quota, and make the controller try again',
          run: lines(patch(`resourcequota/${quota}`, { spec: { hard: { pods: String(2 * all + 2) } } }), newPods),
          tradeoff:
            'The namespace still has a limit. The controller would try again by itself, but only after a long pause.',
        },
      ],
      shortcuts: [],
      lesson: {
        cause: `ResourceQuota ${quota} allowed ${counted(others, 'pod')}, and the app needs ${all}. When the pods of ${kind} ${name} were replaced, the new ones were refused.`,
        blindSpot: `A quota never stops a pod that runs, so all looked well at first. ${refusalIsHidden}`,
        prevention: 'Size a quota for the largest rollout, and alert when its use comes near the limit.',
        docs: docsAt('concepts/policy/resource-quotas'),
      },
    };
  },
};
