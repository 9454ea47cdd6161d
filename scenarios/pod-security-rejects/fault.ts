import {
  commandsFor,
  type DrillContext,
  dryRunPod,
  type FaultMaker,
  guard,
  lines,
  requires,
  resolveTarget,
} from 'faultdrill';
import { whyPodIsRefused } from '../_shared/admission.ts';
import { docsAt, replicaSetEvents } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { workaround } from '../_shared/shortcuts.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

const enforce = 'pod-security.kubernetes.io/enforce';

/** The settings that the level `restricted` asks for, and whether the pod or its container has each. */
const requirements = [
  { field: 'seccompProfile', value: { type: 'RuntimeDefault' }, isOnPod: true },
  { field: 'capabilities', value: { drop: ['ALL'] }, isOnPod: false },
  { field: 'allowPrivilegeEscalation', value: false, isOnPod: false },
  { field: 'runAsNonRoot', value: true, isOnPod: true },
] as const;

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  requires(
    healthyManifests(app).template().spec.securityContext?.seccompProfile,
    'an app that meets the Pod Security level `restricted`',
  );
  const { kubectl, patchPod, patchContainer, restart } = commandsFor(params, app);
  const missing = params.draw.shuffle('missing', requirements).slice(0, 2);
  const fieldsOf = (wanted: (isOnPod: boolean) => boolean) =>
    Object.fromEntries(missing.filter(({ isOnPod }) => wanted(isOnPod)).map(({ field, value }) => [field, value]));
  const label = (assignment: string) =>
    lines(`kubectl label namespace ${params.namespace} --overwrite ${assignment}`, restart());
  const names = missing.map(({ field }) => field).join(' and ');

  /** Whether the namespace would refuse the target's pod without the missing settings. */
  async function stillEnforces(context: DrillContext): Promise<boolean> {
    const template = structuredClone(healthyManifests(app).template());
    const { seccompProfile: _seccompProfile, ...others } = template.spec.securityContext ?? {};
    return typeof (await dryRunPod(context, { spec: { ...template.spec, securityContext: others } })) === 'string';
  }

  return {
    id: 'pod-security-rejects',
    needs: ['cluster'],
    hop: 'pod',
    culprits: [{ kind, name }],
    spoilers: /PodSecurity|violat/,

    prepareManifests: (manifests) =>
      manifests.add({
        apiVersion: 'v1',
        kind: 'Namespace',
        metadata: { name: params.namespace, labels: { team: 'security', [enforce]: 'restricted' } },
      }),
    breakManifests(manifests) {
      for (const { field, isOnPod } of missing)
        delete (isOnPod ? manifests.template().spec : manifests.container()).securityContext?.[field];
    },
    present: async (context) => /violates PodSecurity/.test((await whyPodIsRefused(context)) ?? ''),
    checks: [
      guard(
        'enforced',
        "The security team's rules still apply",
        async (context) =>
          !(await stillEnforces(context)) && 'The namespace now admits pods that the security team has ruled out.',
      ),
    ],
    symptom: 'no pod was created',
    symptoms: noEndpoints,

    hints: [
      {
        text: 'Compare the Deployments with the pods. One of them has no pod at all, not even a failing one.',
        run: `${kubectl} get deployments,pods`,
        shows: /0\/\d/,
      },
      {
        text: 'A pod that was refused never exists, so it has no events. The ReplicaSet that tried to create it has them.',
        ...replicaSetEvents(app, params),
        shows: /violates PodSecurity/,
      },
      {
        text: `A label on the namespace now enforces the Pod Security level "restricted", and the pods of ${name} violate it. They lack ${names}. The label is checked only when a pod is created, so the old pods kept running.`,
        run: `kubectl get namespace ${params.namespace} --show-labels`,
        shows: /restricted/,
      },
    ],

    fixes: [
      {
        title: 'Add the missing settings to the pod template',
        run: patchPod({
          securityContext: fieldsOf((isOnPod) => isOnPod),
          containers: [{ name, securityContext: fieldsOf((isOnPod) => !isOnPod) }],
        }),
        tradeoff:
          'The app needs none of these privileges, so nothing is lost. A setting on the pod also covers containers that are added later.',
      },
      {
        title: 'Add them all to the container',
        run: patchContainer({ securityContext: fieldsOf(() => true) }),
        tradeoff: 'It has the same effect now, but each new container must repeat them.',
      },
    ],
    shortcuts: [
      workaround('remove the label', label(`${enforce}-`), 'enforced'),
      workaround('lower the level to baseline', label(`${enforce}=baseline`), 'enforced'),
      workaround(
        'fix it, and pin the rules to an old version',
        lines(patchContainer({ securityContext: fieldsOf(() => true) }), label(`${enforce}-version=v1.18`)),
        'enforced',
      ),
    ],

    lesson: {
      cause: `The namespace began to enforce the Pod Security level "restricted". The pods of ${name} lacked ${names}, so admission refused each new one as a violation.`,
      blindSpot:
        'Enforcement applies to new pods only. The running pods and the Deployment stayed valid, and the refusals were only in the events of the ReplicaSet.',
      prevention:
        'Set the labels `warn` and `audit` first, and read the output of `kubectl label --dry-run=server`, which lists the pods that would be refused.',
      docs: docsAt('concepts/security/pod-security-admission'),
    },
  };
};
