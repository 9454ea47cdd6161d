// The pieces that apps are put together from.
import { type KubeObject, readManifests, type Setting, type Values } from '../../src/kit/index.ts';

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
export function service({ images }: Setting, part: ServicePart): KubeObject[] {
  return read('service.yaml', { ...part, image: images.app, targetPort: part.targetPort ?? 'http' });
}

/** A Deployment that keeps calling `host`, and shows on its own page how that goes. */
export function caller(
  { images }: Setting,
  part: { name: string; team: string; host: string; port: number },
): KubeObject[] {
  return read('caller.yaml', { ...part, image: images.app });
}

/** A Service on the drill's NodePort. */
export function frontDoor({ nodePort }: Setting, name: string, team: string): KubeObject[] {
  return read('front-door.yaml', { name, team, nodePort });
}

/** An Ingress for one path, and the platform team's controller on the drill's NodePort. */
export function edge(
  setting: Setting,
  part: { name: string; team: string; path: string; servicePort: number },
): KubeObject[] {
  const { ingressClass, namespace, images } = setting;
  return [
    ...read('ingress-controller.yaml', { ingressClass, namespace, image: images.ingress }),
    ...frontDoor(setting, 'traefik', 'platform'),
    ...read('ingress.yaml', { ...part, ingressClass }),
  ];
}
