import { randomUUID } from 'node:crypto';
import { checkPodPrefix, type Kube, type Pod, type PodSpec, type PodTemplate } from '../src/kube/objects.ts';
import { scaled } from '../src/util/deadline.ts';

/** Runs one container with the identity of a workload's pods, and removes it when `watch` has seen enough of its status. */
export async function withTrialPod<T>(
  kube: Kube,
  { spec: from }: PodTemplate,
  own: Pick<PodSpec, 'containers' | 'volumes'>,
  watch: (status: () => Promise<Pod['status']>) => Promise<T>,
): Promise<T> {
  const name = `${checkPodPrefix}${randomUUID().slice(0, 5)}`;
  const { imagePullSecrets, serviceAccountName, automountServiceAccountToken, tolerations, securityContext } = from;
  const identity = { imagePullSecrets, serviceAccountName, automountServiceAccountToken, tolerations, securityContext };
  const spec = { ...identity, ...own, restartPolicy: 'Never', activeDeadlineSeconds: scaled(120) };
  await kube.create<Pod>({ apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec });
  return watch(async () => (await kube.get('Pod', name))?.status).finally(() => kube.remove('Pod', name));
}
