// The pieces that apps are put together from.
import { type KubeObject, readManifests, type ScenarioParams, type Values } from 'faultdrill';

const read = (file: string, values: Values): KubeObject[] => readManifests(new URL(file, import.meta.url), values);

export interface ServicePart {
  name: string;
  team: string;
  replicas: number;
  port: number;
  servicePort: number;
  /** The default is the port's name. */
  targetPort?: number;
}

/** A Deployment that answers HTTP, and its Service. */
export function service({ images }: ScenarioParams, part: ServicePart): KubeObject[] {
  return read('service.yaml', { ...part, image: images.app, targetPort: part.targetPort ?? 'http' });
}

/** A Deployment that keeps calling `host`, and shows on its own page how that goes. */
export function caller(
  { images }: ScenarioParams,
  part: { name: string; team: string; host: string; port: number },
): KubeObject[] {
  return read('caller.yaml', { ...part, image: images.app });
}

/** A Service on the drill's NodePort. */
export function nodePortService({ nodePort }: ScenarioParams, name: string, team: string): KubeObject[] {
  return read('node-port-service.yaml', { name, team, nodePort });
}

/** An Ingress for one path, and the platform team's controller on the drill's NodePort. */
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
