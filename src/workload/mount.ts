import type { Container, PodSpec } from '../kube/objects.ts';

export const workloadEntrypoint = ['/nodejs/bin/node', '/app/main.mjs'];

/**
 * By default, Node.js runs only two name lookups at a time. After an outage of DNS, new calls would wait behind lookups
 * that are still timing out, and a correct fix would look broken.
 */
export const workloadEnv = ['UV_THREADPOOL_SIZE=64'];

/** The ConfigMap that holds the sample program on a shared cluster, where we cannot load an image. */
export const programMap = 'app-code';

/**
 * On a shared cluster, `images.app` is only the base image, and the sample program is mounted from a ConfigMap. The
 * app's manifests get that mount by themselves. Use this for a pod that a fix or a hook creates.
 */
export function withProgram<Spec extends PodSpec>(
  { images, shared }: { images: { app: string; toolbox?: string; ingress?: string }; shared?: object },
  spec: Spec,
): Spec {
  const hasImage = ({ image }: Container) => image === images.app;
  if (!shared || ![...spec.containers, ...(spec.initContainers ?? [])].some(hasImage)) return spec;
  const mount = { name: programMap, mountPath: '/app', readOnly: true };
  const withMount = (container: Container): Container =>
    hasImage(container)
      ? { command: workloadEntrypoint, ...container, volumeMounts: [...(container.volumeMounts ?? []), mount] }
      : container;
  return {
    ...spec,
    containers: spec.containers.map(withMount),
    ...(spec.initContainers && { initContainers: spec.initContainers.map(withMount) }),
    volumes: [...(spec.volumes ?? []), { name: programMap, configMap: { name: programMap } }],
  };
}
