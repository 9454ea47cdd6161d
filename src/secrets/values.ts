import { isKind } from '../kube/kinds.ts';
import type { KubeObject, Labels } from '../kube/objects.ts';
import { partsOf } from './parts.ts';

/** The decoded values of a Secret, from a manifest or from the API server. */
export function dataOfSecret({ data = {}, stringData = {} }: KubeObject): Labels {
  const decoded = Object.entries((data ?? {}) as Labels).map(([key, value]) => [
    key,
    String(Buffer.from(value, 'base64')),
  ]);
  return { ...Object.fromEntries(decoded), ...(stringData as Labels) };
}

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
