import {
  admissionPolicyVersion,
  commandsFor,
  type DrillContext,
  dryRunPod,
  type FaultMaker,
  labelSelector,
  lines,
  liveTemplate,
  readManifests,
  requires,
  resolveTarget,
} from 'faultdrill';
import { awaitRefusal, stillRefusing } from '../admission.ts';
import { checkPodsAndEndpoints, describeReplicaSet } from '../hints.ts';
import { healthyManifests } from '../requirements.ts';
import { noEndpoints } from '../symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name, selector } = resolveTarget(app);
  const { kubectl, apply, patchContainer, restart, awaitRollout } = commandsFor(params, app);
  const limit = `${params.draw.number('limit', 1, 1, 4)}Mi`;
  const policyFor = (memory: string) => {
    const values = { api: admissionPolicyVersion(params.kubernetes), limit: memory, namespace: params.namespace };
    const objects = readManifests(new URL('mutating-policy.yaml', import.meta.url), values);
    const binding = objects.at(-1)?.spec as { matchResources: { objectSelector: object } };
    binding.matchResources.objectSelector = { matchLabels: selector };
    return objects;
  };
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
      const admitted = await dryRunPod(context, template);
      return typeof admitted === 'string' || admitted.spec.containers[0]?.resources?.limits?.memory === limit;
    },
    pending: async (context) =>
      (await isStored(context)) ? undefined : stillRefusing(context, new RegExp(`memory limit of ${limit}`)),
    symptoms: noEndpoints,

    hints: [
      checkPodsAndEndpoints(app, params),
      describeReplicaSet(app, params),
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
    ],

    shortcuts: [
      {
        title: 'delete the binding until one pod is created, then restore it',
        run: lines(
          unbind,
          awaitRollout(),
          apply(...policyFor(limit)),
          `until ${dryRun} | grep -q '"${limit}"'; do sleep 0.2; done`,
        ),
        verdict: 'workaround',
        caughtBy: 'lasts',
        fragile: true,
      },
      {
        title: 'lower the request until the pod is admitted',
        run: patchContainer({ resources: { requests: { memory: limit } } }),
        verdict: 'broken',
        caughtBy: 'cluster-ip',
      },
    ],

    lesson: {
      cause: `The MutatingAdmissionPolicy resource-enforcer changed the memory limit of each new ${name} pod to ${limit}. That limit was below the pod's memory request, so the API server rejected the pod.`,
      blindSpot:
        "The policy changes only pods, so the Deployment looked correct. No pod existed, so `kubectl get pods` and `kubectl logs` showed nothing, and the error was in the ReplicaSet's events. Admission does not affect running pods, so the outage began only when a pod had to be replaced.",
      prevention:
        'Test admission policies against real workloads with `--dry-run=server`, and bind them to one namespace first. Alert on FailedCreate events.',
    },
  };
};
