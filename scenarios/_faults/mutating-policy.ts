import {
  commandsFor,
  type DrillContext,
  dryRunPod,
  type FaultMaker,
  labelSelector,
  lines,
  liveTemplate,
  requires,
  resolveTarget,
} from 'faultdrill';
import { awaitRefusal, stillRefusing } from '../_shared/admission.ts';
import { docsAt, replicaSetEvents } from '../_shared/hints.ts';
import { memoryPolicy } from '../_shared/objects/admission.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { fragileWorkaround, stillBroken, workaround } from '../_shared/shortcuts.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name, selector } = resolveTarget(app);
  const { kubectl, workload, apply, patch, patchContainer, restart, awaitRollout } = commandsFor(params, app);
  const limit = `${params.draw.number('limit', 1, 1, 4)}Mi`;
  const policyFor = (memory: string) => memoryPolicy(params, selector, memory);
  const healthy = healthyManifests(app);
  const wanted = healthy.container().resources?.limits?.memory;
  requires(wanted, "a memory limit on the target's container");
  const unbind = 'kubectl delete mutatingadmissionpolicybinding resource-enforcer-binding';
  const dryRun = `${kubectl} run trial --image none --labels ${labelSelector(selector)} --dry-run=server -o jsonpath='{.spec.containers[0].resources}'`;

  // The stored objects show a fix immediately, but the API server applies the old policy for some seconds more.
  const isStored = async ({ kube }: DrillContext) => {
    const [policy, bindings] = await Promise.all([
      kube.get('MutatingAdmissionPolicy', 'resource-enforcer'),
      kube.list('MutatingAdmissionPolicyBinding'),
    ]);
    return bindings.length > 0 && JSON.stringify(policy?.spec ?? '').includes(`\\"${limit}\\"`);
  };

  return {
    id: 'mutating-policy',
    needs: ['cluster'],
    hop: 'pod',
    culprits: [
      { kind: 'MutatingAdmissionPolicy', name: 'resource-enforcer' },
      { kind: 'MutatingAdmissionPolicyBinding', name: 'resource-enforcer-binding' },
    ],
    repairs: [{ kind, name }],
    spoilers: /mutat|admission|memory limit/i,

    breakManifests: (manifests) => manifests.add(...policyFor(limit)),
    beforeWorkloads: (context) => awaitRefusal(context, healthy, /memory limit/),
    async present(context) {
      const template = await liveTemplate(context);
      if (!template || !(await isStored(context))) return false;
      // An exemption that the live template asks for leaves the policy as wrong as it was.
      const pods = await Promise.all([template, healthy.template()].map((each) => dryRunPod(context, each)));
      return pods.some((pod) => typeof pod === 'string' || pod.spec.containers[0]?.resources?.limits?.memory === limit);
    },
    pending: async (context) =>
      (await isStored(context)) ? undefined : stillRefusing(context, new RegExp(`memory limit of ${limit}`)),
    symptom: 'no pod was created',
    symptoms: noEndpoints,

    hints: [
      {
        text: `No ${name} pod exists, so there are no pod logs or pod events to read. The events of the ReplicaSet say why the API server calls its pods invalid. Note the numbers in that message.`,
        ...replicaSetEvents(app, params),
      },
      {
        text: "The message compares the pod's memory request with its memory limit. Is that the limit which the Deployment asks for?",
        run: `${kubectl} describe ${workload} | grep -A 2 Limits`,
        shows: /memory/,
      },
      {
        text: `The pod template sets a memory limit of ${wanted}, but the error is about a limit of ${limit}. So something changes each pod during admission. Only a mutating webhook or a MutatingAdmissionPolicy would do that: a LimitRange just fills in missing values. A server-side dry run shows a pod after admission.`,
        run: lines(
          dryRun,
          'kubectl get mutatingwebhookconfigurations,mutatingadmissionpolicies,mutatingadmissionpolicybindings',
        ),
        shows: /resource-enforcer-binding/,
      },
    ],

    fixes: [
      {
        title: "Delete the policy's binding, and restart the rollout to skip the ReplicaSet's back-off",
        run: lines(unbind, restart()),
        tradeoff: 'This is the smallest change. The policy still exists, so its owners can fix it.',
      },
      {
        title: 'Delete the policy',
        run: 'kubectl delete mutatingadmissionpolicy resource-enforcer',
        tradeoff:
          'It works, but the binding remains, so a new policy with the same name would apply immediately. Unless you restart the rollout, the ReplicaSet may wait minutes before it tries again.',
      },
      {
        title: 'Correct the limit in the policy',
        run: apply(...policyFor(wanted).slice(0, 1)),
        tradeoff: 'The policy still enforces a limit, as its owners intended. Agree on the value with them.',
      },
      {
        title: 'Let the policy enforce a limit that is high enough',
        run: apply(...policyFor('512Mi').slice(0, 1)),
        tradeoff: 'It works, but the pods have another limit than their template, which will surprise the next reader.',
      },
    ],

    shortcuts: [
      workaround(
        'let a pod opt out of the policy, and opt out',
        lines(
          patch('mutatingadmissionpolicy/resource-enforcer', [
            {
              op: 'add',
              path: '/spec/matchConditions',
              value: [{ name: 'no-opt-out', expression: '!has(object.metadata.annotations)' }],
            },
          ]),
          patch(workload, { spec: { template: { metadata: { annotations: { skip: 'yes' } } } } }),
          awaitRollout(),
        ),
        'cause',
      ),
      fragileWorkaround(
        'delete the binding until one pod is created, then restore it',
        lines(
          unbind,
          awaitRollout(),
          apply(...policyFor(limit)),
          `until ${dryRun} | grep -q '"${limit}"'; do sleep 0.2; done`,
        ),
        'lasts',
      ),
      stillBroken(
        'lower the request until the pod is admitted',
        patchContainer({ resources: { requests: { memory: limit } } }),
        'cluster-ip',
      ),
    ],

    lesson: {
      cause: `The MutatingAdmissionPolicy resource-enforcer changed the memory limit of each new ${name} pod to ${limit}. That limit was below the pod's memory request, so the API server rejected the pod.`,
      blindSpot:
        "The policy changes only pods, so the Deployment looked correct. No pod existed, so `kubectl get pods` and `kubectl logs` showed nothing, and the error was in the ReplicaSet's events. Admission does not affect running pods, so the outage began only when a pod had to be replaced.",
      prevention:
        'Test admission policies against real workloads with `--dry-run=server`, and bind them to one namespace first. Alert on FailedCreate events.',
      docs: docsAt('reference/access-authn-authz/mutating-admission-policy'),
    },
  };
};
