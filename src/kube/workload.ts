import type { Controller, Kube, KubeObject, Pod, PodTemplate } from './objects.ts';

/** Whether it is an improvement to replace a workload of this kind with a Deployment of the same name. */
export const mayBecomeDeployment = (kind: string): boolean => ['Pod', 'ReplicationController'].includes(kind);

/** The workload as the cluster has it now, or the Deployment that has replaced it. */
export async function getWorkload(kube: Kube, kind: string, name: string): Promise<KubeObject | undefined> {
  return (await kube.get(kind, name)) ?? (mayBecomeDeployment(kind) ? kube.get('Deployment', name) : undefined);
}

/** A StatefulSet's template is not a valid pod until its controller has added a volume for each claim. */
export function withClaims({ spec: { template, volumeClaimTemplates = [] } }: Controller): PodTemplate {
  const claims = volumeClaimTemplates.map(({ metadata: { name = '' } = {} }) => ({
    name,
    persistentVolumeClaim: { claimName: name },
  }));
  const others = template.spec.volumes?.filter(({ name }) => !claims.some((claim) => claim.name === name)) ?? [];
  return { ...template, spec: { ...template.spec, volumes: [...claims, ...others] } };
}

/** The name of the workload that created a pod. A Deployment's ReplicaSets have its name, with the template's hash added. */
export function ownerOf(pod: KubeObject | undefined): string | undefined {
  const owner = pod?.metadata.ownerReferences?.find(({ controller }) => controller);
  return owner?.name.replace(`-${pod?.metadata.labels?.['pod-template-hash']}`, '');
}

/** The pods that the workload has created, or the bare Pod itself. */
export const podsOf = ({ kind, metadata: { name, namespace } }: KubeObject, pods: Pod[]): Pod[] =>
  pods.filter(
    (pod) => pod.metadata.namespace === namespace && (kind === 'Pod' ? pod.metadata.name : ownerOf(pod)) === name,
  );

/** Whether the pod can write to a volume that outlives it. */
export function keepsFiles({ spec }: PodTemplate): boolean {
  const mounts = [...(spec.initContainers ?? []), ...spec.containers]
    .flatMap(({ volumeMounts = [] }) => volumeMounts)
    .filter(({ readOnly }) => !readOnly);
  return (spec.volumes ?? []).some(
    ({ name, hostPath, persistentVolumeClaim }) =>
      (hostPath ?? persistentVolumeClaim) && mounts.some((mount) => mount.name === name),
  );
}
