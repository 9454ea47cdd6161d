import { isKind } from '../kube/kinds.ts';
import type { KubeObject } from '../kube/objects.ts';
import { dataOfSecret } from '../kube/objects.ts';
import { partsOf } from './parts.ts';

/** The values of all Secrets among these objects, without the white space around them, and the credentials inside them. */
export const secretValuesIn = (objects: KubeObject[]): string[] => [
  ...new Set(
    objects
      .filter((object) => isKind(object, 'Secret'))
      .flatMap((secret) => Object.values(dataOfSecret(secret)))
      .flatMap((value) => [value.trim(), ...partsOf(value)])
      .filter(Boolean),
  ),
];

/** Every text in a JSON value. Keys are left out. */
export function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
