import { isKind, titleOf } from '../kube/kinds.ts';
import type { Container, KubeObject, ObjectOf, PodTemplate, ServicePort } from '../kube/objects.ts';
import type { App, Target } from './app.ts';
import { findService, findWorkload, mainContainer, servicePortIndex, templateOf } from './target.ts';
import { copyObjects } from './yaml.ts';

/** An app's objects before they are deployed, for faults to edit in place. Where a name is left out, it is the target's. */
export class Manifests {
  /** Copies of the objects that were given. */
  readonly objects: KubeObject[];
  /** Set this to deploy them with validation off, so that the API server drops a misspelt field without an error. */
  skipsValidation = false;
  readonly #target: Target;

  constructor(objects: KubeObject[], target: Target) {
    this.objects = copyObjects(objects);
    // A fault may change the selector by which the Service was found.
    this.#target = { ...target, service: findService(objects, target)?.metadata.name ?? target.service };
  }

  /** Adds copies of these objects. Each replaces the object that has its kind, name and namespace, if there is one. */
  add(...objects: KubeObject[]): void {
    for (const object of copyObjects(objects)) {
      const index = this.objects.findIndex((other) => isSame(object, other));
      this.objects[index < 0 ? this.objects.length : index] = object;
    }
  }

  /** Adds copies of those objects that are not there yet. */
  addMissing(...objects: KubeObject[]): void {
    this.add(...objects.filter((object) => !this.objects.some((other) => isSame(object, other))));
  }

  /** Returns one object, and throws if it is missing. The kind may name its group. */
  get<Kind extends string>(kind: Kind, name?: string): ObjectOf<Kind> {
    const wanted = name ?? (kind === 'Service' ? this.#target.service : undefined) ?? this.#target.name;
    const found = this.objects.find((object) => isKind(object, kind) && object.metadata.name === wanted);
    return need(found, `${kind} ${wanted}`) as ObjectOf<Kind>;
  }

  /** The pod template of a workload. */
  template(name: string = this.#target.name): PodTemplate {
    return templateOf(need(findWorkload(this.objects, this.#target, name), `workload ${name}`));
  }

  /** The main container of a workload. */
  container(name: string = this.#target.name): Container {
    return need(mainContainer(this.template(name), this.#target, name), `container in ${name}`);
  }

  /** The port of the target's Service that `target.servicePort` names. */
  targetServicePort(): ServicePort {
    const service = this.get('Service');
    return need(
      service.spec.ports?.[servicePortIndex(service, this.#target)],
      `port on Service ${service.metadata.name}`,
    );
  }

  /** The first port of a Service. */
  servicePort(name?: string): ServicePort {
    const service = this.get('Service', name);
    return need(service.spec.ports?.[0], `port on Service ${service.metadata.name}`);
  }

  /** Sets variables on the main container of a workload. `undefined` removes one. */
  setEnv(values: Record<string, string | undefined>, name?: string): void {
    const container = this.container(name);
    const others = (container.env ?? []).filter((variable) => !(variable.name in values));
    const given = Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [{ name, value }]));
    container.env = [...others, ...given];
  }
}

const isSame = (a: KubeObject, b: KubeObject): boolean =>
  titleOf(a) === titleOf(b) && a.metadata.namespace === b.metadata.namespace;

function need<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`the app has no ${what}`);
  return value;
}

/** Returns a test for whether an object is the player's: it has the team's label, or it is the target's workload. */
export const ownedBy =
  (app: App) =>
  (object: KubeObject): boolean =>
    app.ownsAll ||
    object.metadata.labels?.team === app.team ||
    (isKind(object, app.target.kind) && object.metadata.name === app.target.name);
