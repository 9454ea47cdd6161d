// Questions about the objects of an adopted app. Each one that has a namespace names it.
import { podTemplateIn, templateOf } from '../../api/target.ts';
import { isKind, isWorkload } from '../../kube/kinds.ts';
import { type KubeObject, type Service, selects } from '../../kube/objects.ts';

/** Such as `shop/Deployment/web`. */
export const pathOf = ({ kind, metadata: { namespace, name } }: KubeObject): string =>
  [namespace, kind, name].filter(Boolean).join('/');

/** Whether an entry of `leaveOut` names this object. A name may end with a star. */
export function isNamedBy({ kind, metadata }: KubeObject, entry: string[]): boolean {
  const [name = '', wantedKind, namespace = metadata.namespace] = entry.toReversed();
  const actual = metadata.name.toLowerCase();
  const hasName = name.endsWith('*') ? actual.startsWith(name.slice(0, -1)) : actual === name;
  return hasName && wantedKind === kind.toLowerCase() && namespace === metadata.namespace;
}

export const servicesIn = (objects: KubeObject[]): Service[] => objects.filter((object) => isKind(object, 'Service'));

export const workloadsBehind = ({ metadata, spec }: Service, objects: KubeObject[]): KubeObject[] =>
  objects.filter(
    (object) =>
      isWorkload(object) &&
      object.metadata.namespace === metadata.namespace &&
      selects(spec.selector, templateOf(object).metadata?.labels),
  );

export function imagesIn(objects: KubeObject[]): string[] {
  const specs = objects.flatMap((object) => podTemplateIn(object)?.spec ?? []);
  return [
    ...new Set(
      specs
        .flatMap(({ containers, initContainers = [] }) => [...initContainers, ...containers])
        .map(({ image }) => image),
    ),
  ];
}
