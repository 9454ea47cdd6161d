// An app may have several namespaces. Checks and faults are written for one, so they get a view of that one.
import { createsPods, isKind } from '../kube/kinds.ts';
import type { KubeObject } from '../kube/objects.ts';
import type { App, DrillContext } from './app.ts';
import { ownedBy } from './manifests.ts';
import type { ScenarioParams } from './params.ts';

/** The parameters as they would be for a drill in this namespace. */
export const paramsIn = <Params extends ScenarioParams>(params: Params, namespace: string): Params => ({
  ...params,
  namespace,
  kubectl: `kubectl -n ${namespace}`,
});

/** The objects that are in this namespace, or that name none. */
export const objectsIn = (objects: KubeObject[], namespace: string): KubeObject[] =>
  objects.filter(({ metadata }) => (metadata.namespace ?? namespace) === namespace);

/** The context as it would be for a drill in this namespace. */
export function contextIn(context: DrillContext, namespace = context.namespace): DrillContext {
  if (namespace === context.namespace) return context;
  const app = { ...context.app, manifests: objectsIn(context.app.manifests, namespace) };
  return { ...paramsIn(context, namespace), app, kube: context.kube.in(namespace) };
}

/** The namespaces that have the player's pods or Services. The drill's own is first. */
export function namespacesOf(app: App, { namespace }: ScenarioParams): string[] {
  const serving = app.manifests.filter((object) => createsPods(object) || isKind(object, 'Service'));
  return [...new Set([namespace, ...serving.filter(ownedBy(app)).flatMap(({ metadata }) => metadata.namespace ?? [])])];
}

/** The object with its namespace. A manifest may leave that to the drill. */
export const placed = (object: KubeObject, namespace: string): KubeObject => ({
  ...object,
  metadata: { ...object.metadata, namespace: object.metadata.namespace ?? namespace },
});
