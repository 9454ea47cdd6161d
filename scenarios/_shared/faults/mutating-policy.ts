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

  // The API server takes a moment to drop a rule, and the objects say at once that it is on its way out.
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
        text: `The template asks for a limit of ${wanted}, yet the pod is refused for a limit of ${limit}. Something rewrites pods on their way in: a mutating webhook, a LimitRange, or a MutatingAdmissionPolicy. A server-side dry run shows the result.`,
        run: lines(
          dryRun,
          'kubectl get mutatingwebhookconfigurations,mutatingadmissionpolicies,mutatingadmissionpolicybindings',
        ),
        shows: /resource-enforcer-binding/,
      },
    ],

    fixes: [
      {
        title: "Remove the policy's binding, and restart the rollout so that it need not wait out its back-off",
        run: lines(unbind, restart()),
        tradeoff: 'The smallest change, and the policy stays for its owners to mend.',
      },
      {
        title: 'Remove the policy',
        run: 'kubectl delete mutatingadmissionpolicy resource-enforcer',
        tradeoff:
          'It works, but the next policy of that name is bound at once. Without a restart, the ReplicaSet may wait minutes.',
      },
      {
        title: 'Correct the policy',
        run: apply(...policyFor(wanted).slice(0, 1)),
        tradeoff: 'It keeps what its owners were after. Agree the number with them.',
      },
    ],

    shortcuts: [
      {
        title: 'let one pod in, then bind the policy again',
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
      cause: `The MutatingAdmissionPolicy resource-enforcer rewrote each new pod's memory limit to ${limit}. That is below the pod's request, so the API server refused the pod.`,
      blindSpot:
        "The Deployment is stored as written; only pods are rewritten. With no pod, `get pods` and `logs` have nothing to show, and the error is in the ReplicaSet's events. Running pods are never affected, so the damage waits for the next restart.",
      prevention:
        'Try admission rules with `--dry-run=server` against real workloads, bind them to one namespace first, and alert on FailedCreate.',
    },
  };
};
