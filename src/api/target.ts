import { createsPods, isKind, isWorkload } from '../kube/kinds.ts';
import type { Container, Controller, KubeObject, Labels, Pod, PodTemplate, Service } from '../kube/objects.ts';
import { selects } from '../kube/objects.ts';
import { withClaims } from '../kube/workload.ts';
import type { Target } from './app.ts';

/** A workload and its main container, as the manifests have them. */
export interface WorkloadRef {
  /** The workload's kind. */
  kind: Target['kind'];
  /** The workload's name. */
  name: string;
  /** The main container's name. */
  container: string;
  /** That container's position in the pod. */
  containerIndex: number;
  /** Labels that select the workload's pods. */
  selector: Labels;
}

/** A target whose references have been looked up in the manifests. */
export interface ResolvedTarget extends Omit<Target, 'container'>, WorkloadRef {
  /** The Service's name. */
  service: string;
  /** The position of `servicePort` among the Service's ports. */
  servicePortIndex: number;
  /** The container's name for `port`, if it has one. */
  portName?: string;
  /** The workload that `client` names. */
  clientRef?: WorkloadRef;
}

/** The app lacks a part that a fault needs. */
export class FaultDoesNotFit extends Error {}

/** Throws `FaultDoesNotFit` unless `condition` is truthy. `what` completes the sentence "It needs …". */
export function requires(condition: unknown, what: string): asserts condition {
  if (!condition) throw new FaultDoesNotFit(`it needs ${what}`);
}

/** The template of a workload's pods. A bare Pod is its own template. */
export function templateOf(workload: KubeObject): PodTemplate {
  return workload.kind === 'Pod' ? (workload as Pod) : (workload as Controller).spec.template;
}

/** The pod template of a workload, a Job or a CronJob. */
export function podTemplateIn(object: KubeObject): PodTemplate | undefined {
  if (!createsPods(object)) return undefined;
  return templateOf(isKind(object, 'CronJob') ? (object.spec as { jobTemplate: KubeObject }).jobTemplate : object);
}

/** The same, with the volumes that a StatefulSet's controller adds. */
export const podOf = (object: KubeObject): PodTemplate | undefined =>
  isKind(object, 'StatefulSet') ? withClaims(object) : podTemplateIn(object);

/** The workload of this name. Among several, the target's kind comes first, and then a Deployment. */
export function findWorkload(objects: KubeObject[], target: Target, name: string): KubeObject | undefined {
  const named = objects.filter((object) => isWorkload(object) && object.metadata.name === name);
  if (name === target.name) return named.find(({ kind }) => kind === target.kind);
  return named.find(({ kind }) => kind === 'Deployment') ?? named[0];
}

/** The main container in the template of the workload that is called `name`. */
export function mainContainer({ metadata, spec }: PodTemplate, target: Target, name: string): Container | undefined {
  const named = (wanted?: string) => spec.containers.find((container) => container.name === wanted);
  if (name === target.name && target.container) return named(target.container);
  return named(name) ?? named(metadata?.annotations?.['kubectl.kubernetes.io/default-container']) ?? spec.containers[0];
}

/** The target's Service among these objects. */
export function findService(objects: KubeObject[], target: Target): Service | undefined {
  const services = objects.filter((object) => isKind(object, 'Service'));
  const named = services.find(({ metadata }) => metadata.name === (target.service ?? target.name));
  const workload = findWorkload(objects, target, target.name);
  if (named || target.service || !workload) return named;
  const [selecting, another] = services.filter(({ spec }) =>
    selects(spec.selector, templateOf(workload).metadata?.labels),
  );
  return another ? undefined : selecting;
}

/** The position of the target's port in a Service. If no port has that number, it is the first. */
export const servicePortIndex = ({ spec }: Service, { servicePort }: Target): number =>
  Math.max(spec.ports?.findIndex(({ port }) => port === servicePort) ?? 0, 0);

/** Looks up the workload, container, Service and port that an app's target refers to. It throws if one is missing. */
export function resolveTarget({ manifests, target }: { manifests: KubeObject[]; target: Target }): ResolvedTarget {
  const { container, ...workload } = refer(manifests, target, target.name);
  const service = findService(manifests, target);
  if (!service)
    throw new Error(`the app has no Service ${target.service ?? target.name}. Give its name as \`target.service\`.`);
  const hasClient = target.client !== undefined && findWorkload(manifests, target, target.client);
  const client = hasClient ? refer(manifests, target, hasClient.metadata.name) : undefined;
  return {
    ...target,
    ...workload,
    container: container.name,
    service: service.metadata.name,
    servicePortIndex: servicePortIndex(service, target),
    portName: container.ports?.find(({ containerPort }) => containerPort === target.port)?.name,
    clientRef: client && { ...client, container: client.container.name },
  };
}

function refer(objects: KubeObject[], target: Target, name: string) {
  const workload = findWorkload(objects, target, name);
  if (!workload) throw new Error(`the app has no ${target.kind} ${name}`);
  const template = templateOf(workload);
  const container = mainContainer(template, target, name);
  if (!container) throw new Error(`${workload.kind} ${name} has no container ${target.container ?? name}`);
  return {
    kind: workload.kind as Target['kind'],
    name,
    container,
    containerIndex: template.spec.containers.indexOf(container),
    selector: podSelectorOf(workload),
  };
}

/** Labels that select a workload's pods. A selector with expressions cannot be written as labels, so it is not used. */
export function podSelectorOf(workload: KubeObject): Labels {
  const { selector } = (workload as Controller).spec;
  const labels =
    workload.kind === 'ReplicationController' ? selector : !selector?.matchExpressions && selector?.matchLabels;
  return (labels as Labels | undefined) || (templateOf(workload).metadata?.labels ?? {});
}
