import type { Container, Controller, KubeObject, ObjectOf, Pod, PodTemplate, ServicePort } from '../kube/objects.ts';
import type { App, Target } from './scenario.ts';

export const workloadKinds = ['Deployment', 'ReplicationController', 'StatefulSet', 'Pod'];

/** What a workload's pods are made from. A bare Pod is its own template. */
export function templateOf(workload: KubeObject): PodTemplate {
  return workload.kind === 'Pod' ? (workload as Pod) : (workload as Controller).spec.template;
}

/** An app's objects before they are deployed, for faults to edit in place. A name defaults to the target's. */
export class Manifests {
  readonly objects: KubeObject[];
  readonly #target: Target;

  constructor(objects: KubeObject[], target: Target) {
    this.objects = structuredClone(objects);
    this.#target = target;
  }

  add(...objects: KubeObject[]): void {
    this.objects.push(...structuredClone(objects));
  }

  get<Kind extends string>(kind: Kind, name = this.#target.name): ObjectOf<Kind> {
    const found = this.objects.find((object) => object.kind === kind && object.metadata.name === name);
    return need(found, `${kind} ${name}`) as ObjectOf<Kind>;
  }

  template(name = this.#target.name): PodTemplate {
    return templateOf(this.get(name === this.#target.name ? this.#target.kind : 'Deployment', name));
  }

  /** The main container, which has its workload's name. */
  container(name = this.#target.name): Container {
    return need(
      this.template(name).spec.containers.find((container) => container.name === name),
      `container ${name}`,
    );
  }

  /** The first port of a Service. */
  servicePort(name = this.#target.name): ServicePort {
    return need(this.get('Service', name).spec.ports?.[0], `port on Service ${name}`);
  }

  /** Sets variables on a main container. `undefined` removes one. */
  setEnv(values: Record<string, string | undefined>, name = this.#target.name): void {
    const container = this.container(name);
    const others = (container.env ?? []).filter((variable) => !(variable.name in values));
    const given = Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [{ name, value }]));
    container.env = [...others, ...given];
  }
}

function need<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`the app has no ${what}`);
  return value;
}

export const ownedBy =
  (app: App) =>
  (object: KubeObject): boolean =>
    object.metadata.labels?.team === app.team ||
    (object.kind === app.target.kind && object.metadata.name === app.target.name);
