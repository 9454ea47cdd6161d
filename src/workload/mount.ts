import type { ScenarioParams } from '../api/scenario.ts';
import type { Container, PodSpec } from '../kube/objects.ts';

export const workloadEntrypoint = ['/nodejs/bin/node', '/app/main.mjs'];

/** The ConfigMap that holds the workload, on a cluster to which no image can be given. */
export const programMap = 'app-code';

/** On a shared cluster the app's image is only its base, and its containers get the program from a ConfigMap. */
export function withProgram<Spec extends PodSpec>(
  { images, shared }: Pick<ScenarioParams, 'images' | 'shared'>,
  spec: Spec,
): Spec {
  const runsIt = ({ image }: Container) => image === images.app;
  if (!shared || ![...spec.containers, ...(spec.initContainers ?? [])].some(runsIt)) return spec;
  const mount = { name: programMap, mountPath: '/app', readOnly: true };
  const equip = (container: Container): Container =>
    runsIt(container)
      ? { command: workloadEntrypoint, ...container, volumeMounts: [...(container.volumeMounts ?? []), mount] }
      : container;
  return {
    ...spec,
    containers: spec.containers.map(equip),
    ...(spec.initContainers && { initContainers: spec.initContainers.map(equip) }),
    volumes: [...(spec.volumes ?? []), { name: programMap, configMap: { name: programMap } }],
  };
}
