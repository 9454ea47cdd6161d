import { createCheckPod } from '../src/kube/check-pod.ts';
import type { Kube, Pod, PodSpec, PodTemplate } from '../src/kube/objects.ts';

/** Runs one container with the identity of a workload's pods, and removes it when `watch` has seen enough of its status. */
export async function withTrialPod<T>(
  kube: Kube,
  { spec: from }: PodTemplate,
  own: Pick<PodSpec, 'containers' | 'volumes'>,
  watch: (status: () => Promise<Pod['status']>) => Promise<T>,
): Promise<T> {
  const { imagePullSecrets, serviceAccountName, automountServiceAccountToken, tolerations, securityContext } = from;
  const identity = { imagePullSecrets, serviceAccountName, automountServiceAccountToken, tolerations, securityContext };
  const { name } = (await createCheckPod(kube, { spec: { ...identity, ...own, restartPolicy: 'Never' } })).metadata;
  return watch(async () => (await kube.get('Pod', name))?.status).finally(() => kube.remove('Pod', name));
}
