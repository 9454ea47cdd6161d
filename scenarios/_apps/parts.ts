// The parts that apps are built from.
import { type KubeObject, readManifests, type ScenarioParams, type Values } from 'faultdrill';

const read = (file: string, values: Values): KubeObject[] => readManifests(new URL(file, import.meta.url), values);

/** The settings of the Deployment and Service that `service` returns. */
export interface ServicePart {
  /** The name of the Deployment, its container and the Service. It is also the value of their `app` label. */
  name: string;
  /** The value of the `team` label, which says who owns the objects. */
  team: string;
  /** The number of pods. */
  replicas: number;
  /** The port that the container listens on. It is declared with the name `http`. */
  port: number;
  /** The port that the Service exposes. */
  servicePort: number;
  /** The Service's `targetPort`. The default is `http`, the name of the container's port. */
  targetPort?: number;
}

/** Returns a Deployment that serves HTTP and has a readiness probe, and a ClusterIP Service that selects its pods. */
export function service({ images }: ScenarioParams, part: ServicePart): KubeObject[] {
  return read('service.yaml', { ...part, image: images.app, targetPort: part.targetPort ?? 'http' });
}

/**
 * Returns a Deployment called `name` that sends a request to `host` and `port` every two seconds, and logs the result.
 * Its own page, on port 8080, makes one more call and shows whether that call succeeded. It has no Service.
 */
export function caller(
  { images }: ScenarioParams,
  part: { name: string; team: string; host: string; port: number },
): KubeObject[] {
  return read('caller.yaml', { ...part, image: images.app });
}

/**
 * Returns a Service called `name` on the drill's NodePort. It selects the pods with the label `app=NAME`, and sends
 * traffic to their port named `http`.
 */
export function nodePortService({ nodePort }: ScenarioParams, name: string, team: string): KubeObject[] {
  return read('node-port-service.yaml', { name, team, nodePort });
}

/**
 * Returns an Ingress that routes the prefix `path` to port `servicePort` of the Service `name`, and a Traefik ingress
 * controller on the drill's NodePort. The Ingress belongs to `team`, and the controller to the team `platform`.
 */
export function ingressController(
  params: ScenarioParams,
  part: { name: string; team: string; path: string; servicePort: number },
): KubeObject[] {
  const { ingressClass, namespace, images } = params;
  return [
    ...read('ingress-controller.yaml', { ingressClass, namespace, image: images.ingress }),
    ...nodePortService(params, 'traefik', 'platform'),
    ...read('ingress.yaml', { ...part, ingressClass }),
  ];
}
