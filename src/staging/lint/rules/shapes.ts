// What the rules need to know of a field beyond its published type.
import { types } from '../../../../generated/shapes.ts';

/** `strings` is a string, or a list or mapping of strings. */
export type Shape = 'any' | 'strings' | 'port' | 'labels' | 'protocol' | Fields | [Shape];
export interface Fields {
  [key: string]: Shape;
}

const byKey: [RegExp, Shape][] = [
  [/^(port|targetPort|containerPort|hostPort|nodePort|endPort|number)$/, 'port'],
  [/^(labels|matchLabels|selector)$/, 'labels'],
  [/^protocol$/, 'protocol'],
  // The client library calls a quantity a string, but the API server takes a number too.
  [/^(limits|requests|overhead|sizeLimit|divisor)$/, 'any'],
];

function shapeOf(type: string, key = ''): Shape {
  if (type.startsWith('[') && type !== '[string]') return [shapeOf(type.slice(1, -1))];
  const fields = types[type];
  if (fields) return Object.fromEntries(Object.entries(fields).map(([name, each]) => [name, shapeOf(each, name)]));
  return byKey.find(([pattern]) => pattern.test(key))?.[1] ?? (type.includes('string') ? 'strings' : 'any');
}

export const shapes = new Map(
  Object.entries(types).flatMap(([type, fields]) =>
    fields.metadata && fields.apiVersion ? [[type, shapeOf(type)] as const] : [],
  ),
);
export const anyObject: Shape = { metadata: shapeOf('ObjectMeta') };
export const anyPodOwner: Shape = { ...anyObject, spec: { template: shapeOf('PodTemplateSpec') } };
