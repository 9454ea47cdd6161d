// Finds which objects a pod names. A name may be in any field, such as an argument, so all of them are searched.

import { podTemplateIn } from '../../api/target.ts';
import { isKind } from '../../kube/kinds.ts';
import type { Controller, KubeObject, PodSpec } from '../../kube/objects.ts';
import { textsIn } from '../../secrets/values.ts';

/** A name such as `db.shop.svc` also counts as each of its parts. */
export const wordsOf = (text: string): string[] =>
  (text.match(/\w[\w.-]*/g) ?? []).flatMap((word) => [...new Set([word, ...word.split('.').filter(Boolean)])]);

/** The words of all texts in a value. */
export const wordsIn = (value: unknown): Set<string> => new Set(textsIn(value).flatMap(wordsOf));

/** An object of these kinds has no effect until a pod names it. */
const usedByName = ['ConfigMap', 'Secret', 'ServiceAccount', 'PersistentVolumeClaim'];

export const isUsedByName = (object: KubeObject): boolean => usedByName.some((kind) => isKind(object, kind));

/** Whether the pods of `owner` name the object. One that names no ServiceAccount has `default`. */
export function names(owner: KubeObject, object: KubeObject): boolean {
  const { spec } = podTemplateIn(owner) ?? {};
  const { name, namespace } = object.metadata;
  if (!spec || (namespace ?? owner.metadata.namespace) !== owner.metadata.namespace) return false;
  if (isKind(object, 'ServiceAccount')) return (spec.serviceAccountName ?? 'default') === name;
  const { volumeClaimTemplates: claims = [] } = (owner as Controller).spec;
  const isClaimed = claims.some(({ metadata }) => name.startsWith(`${metadata?.name}-${owner.metadata.name}-`));
  return wordsIn(withoutOwnNames(spec)).has(name) || (isKind(object, 'PersistentVolumeClaim') && isClaimed);
}

/** A container, a port and a volume have names of their own, and those refer to no object. */
const withoutOwnNames = (spec: PodSpec): unknown =>
  JSON.parse(JSON.stringify(spec), (key, value) =>
    ['containers', 'initContainers', 'ports', 'volumes', 'volumeMounts'].includes(key) && Array.isArray(value)
      ? value.map((item) => ({ ...item, name: undefined }))
      : value,
  );

/** The words by which the parts of an app find each other: the names of its objects, and the ports of its Services. */
export function wiringOf(objects: KubeObject[]): Set<string> {
  const named = objects.filter(
    (object) => isUsedByName(object) || ['Service', 'PersistentVolume'].includes(object.kind),
  );
  const ports = objects.flatMap((object) => (isKind(object, 'Service') && object.spec.ports) || []);
  const numbers = ports.flatMap(({ port, targetPort }) => [port, targetPort]).filter(Number.isInteger);
  return new Set([...named.map(({ metadata }) => metadata.name), ...numbers.map(String)]);
}
