import type { Kube, KubeObject } from './objects.ts';

/** Whether it is an improvement to replace a workload of this kind with a Deployment of the same name. */
export const mayBecomeDeployment = (kind: string): boolean => ['Pod', 'ReplicationController'].includes(kind);

/** The workload as the cluster has it now, or the Deployment that has replaced it. */
export async function getWorkload(kube: Kube, kind: string, name: string): Promise<KubeObject | undefined> {
  return (await kube.get(kind, name)) ?? (mayBecomeDeployment(kind) ? kube.get('Deployment', name) : undefined);
}
