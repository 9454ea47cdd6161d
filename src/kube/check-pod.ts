import { randomUUID } from 'node:crypto';
import { scaled } from '../util/deadline.ts';
import type { Kube, KubeObject, Metadata, Pod, PodSpec } from './objects.ts';

/** The names of the short-lived pods that a check creates begin with this. */
export const checkPodPrefix = 'faultdrill-verify-';

export const isCheckPod = ({ metadata }: KubeObject): boolean => metadata.name.startsWith(checkPodPrefix);

export interface CheckPod extends Pick<Metadata, 'labels' | 'annotations'> {
  spec: PodSpec;
  suffix?: string;
}

/** Creates a pod that no controller adopts and no Service sends traffic to. It ends by itself after `seconds`. */
export async function createCheckPod(
  kube: Kube,
  { spec, suffix = '', ...metadata }: CheckPod,
  seconds = 120,
): Promise<Pod> {
  const name = `${checkPodPrefix}${randomUUID().slice(0, 5)}${suffix}`;
  const owner = await kube.get('ServiceAccount', 'default');
  const ownerReferences = owner && [
    { apiVersion: 'v1', kind: owner.kind, name: 'default', uid: owner.metadata.uid ?? '', controller: true },
  ];
  // Nothing sets this condition, so the pod is never Ready.
  const own = { readinessGates: [{ conditionType: 'faultdrill/never' }], activeDeadlineSeconds: scaled(seconds) };
  return kube.create<Pod>({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { ...metadata, name, ownerReferences },
    spec: { ...spec, ...own },
  });
}
