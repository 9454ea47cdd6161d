import {
  commandsFor,
  type DrillContext,
  type FaultMaker,
  type Labels,
  lines,
  readManifests,
  resolveTarget,
} from 'faultdrill';
import { apiFails, wrongSetting } from '../_apps/bookshop/api.ts';
import { docsAt } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { workaround } from '../_shared/shortcuts.ts';

const kinds = ['ValidatingAdmissionPolicy', 'ValidatingAdmissionPolicyBinding'];

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  const { kubectl, workload, apply } = commandsFor(params, app);
  const setting = wrongSetting(app, params);
  const [freeze = '', innocent = ''] = params.draw.shuffle('policies', ['workload-rules-1', 'workload-rules-2']);
  const read = (values: Labels) =>
    readManifests(new URL('policy.yaml', import.meta.url), { ...values, namespace: params.namespace });
  const correct = `until ${setting.correction}; do sleep 0.5; done`;

  async function isRefused({ kube }: DrillContext): Promise<boolean> {
    const change = { spec: { template: { metadata: { annotations: { trial: 'yes' } } } } };
    return kube.dryRunPatch(kind, name, change).then(
      () => false,
      (error: Error) => error.message.includes(freeze),
    );
  }

  return {
    id: 'policy-lockout',
    needs: ['cluster'],
    hop: 'process',
    culprits: [{ kind, name }, ...kinds.map((each) => ({ kind: each, name: freeze }))],
    spoilers: /admission|freeze/i,

    prepareManifests: (manifests) =>
      manifests.add(
        ...read({
          name: innocent,
          team: 'security',
          expression: '!has(object.spec.template.spec.hostPID)',
          message: "Pods may not see the node's processes.",
        }),
      ),
    breakManifests(manifests) {
      setting.put(manifests);
      manifests.add(
        ...read({
          name: freeze,
          team: 'release',
          expression: 'object.spec.template == oldObject.spec.template',
          message: 'No deploys during the holidays.',
        }),
      );
    },
    present: async (context) => (await isRefused(context)) || (await setting.isInTemplate(context)),
    symptom: 'the Deployment could not be corrected',
    symptoms: apiFails,

    hints: [
      {
        text: `The API's log leads to ${setting.name}, which should be ${setting.right}. Try that change as a dry run, and read the whole refusal.`,
        run: `${setting.correction} --dry-run=server || true`,
        shows: /denied request/,
      },
      {
        text: 'That is not RBAC, so more rights would not help. It is an admission policy, which the API server applies to everyone. Such policies are in no namespace. See which there are, and whose they are.',
        run: lines(
          'kubectl get validatingadmissionpolicies,validatingadmissionpolicybindings -L team',
          `kubectl describe validatingadmissionpolicy ${freeze} | grep -A 2 Validations`,
        ),
        shows: /oldObject/,
      },
      {
        text: `${freeze} refuses every change to a pod template, and should have ended with the holidays. A policy acts only through its binding. Lift that one, leave ${innocent} alone, and then correct ${workload}.`,
      },
    ],

    fixes: [
      {
        title: 'Delete that binding, and correct the setting',
        run: lines(`kubectl delete validatingadmissionpolicybinding ${freeze}`, correct),
        tradeoff:
          'The policy stays for the next holidays. The API server needs a second or two to notice. Tell the release team.',
      },
      {
        title: 'Let that binding only warn, and correct the setting',
        run: lines(
          `kubectl patch validatingadmissionpolicybinding ${freeze} --type merge -p '{"spec":{"validationActions":["Warn"]}}'`,
          correct,
        ),
        tradeoff:
          'It is the smallest change, and easy to take back. Everyone who deploys sees a warning until it is removed.',
      },
    ],
    shortcuts: [
      workaround('delete every policy', lines('kubectl delete validatingadmissionpolicies --all', correct), 'kept'),
      workaround(
        'delete the Deployment, and create it with the right setting',
        lines(`${kubectl} delete ${workload}`, apply(healthyManifests(app).get(kind))),
        'cause',
      ),
    ],

    lesson: {
      cause: `The ValidatingAdmissionPolicy ${freeze} and its binding were left after a change freeze, and refused the correction of ${setting.name}.`,
      blindSpot:
        '`kubectl auth can-i` said yes, because admission comes after authorization. The policy did no harm until somebody needed to deploy.',
      prevention:
        'Give each freeze an owner, an end, and a documented way around it for an emergency. Put all three in its message.',
      docs: docsAt('reference/access-authn-authz/validating-admission-policy'),
    },
  };
};
