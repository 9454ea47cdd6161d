// The texts of an object that a program reads as its settings. The others are names, labels and images.
import { isKind } from '../kube/kinds.ts';
import type { KubeObject, Labels } from '../kube/objects.ts';
import { base64, fromBase64 } from './encodings.ts';

export interface ValueField {
  /** Such as `shop/Secret/db password`. */
  place: string;
  /** The name of the key, the variable, the header or the option. */
  name: string;
  /** For a Secret it is decoded, unless it is binary. */
  text: string;
  /** The text as the object has it. */
  stored: string;
  inSecret: boolean;
  isBinary: boolean;
  /** For an argument: the end of the command before it. */
  before?: string;
}

const valueKeys = [
  'value',
  'command',
  'args',
  'path',
  'url',
  'caBundle',
  'annotations',
  'data',
  'binaryData',
  'stringData',
  'mountOptions',
  'volumeAttributes',
  'options',
  'parameters',
];

const isCustom = ({ apiVersion }: KubeObject): boolean => apiVersion.includes('.') && !apiVersion.includes('.k8s.io/');

/** The texts of a field, as the object must have them. */
export const storedAs = ({ text, stored }: ValueField, other: string): string =>
  text === stored ? other : base64(other);

/** Returns a copy of the object. `change` returns what is to be stored in a field, and `onOther` sees all other texts. */
export function mapFields(
  object: KubeObject,
  change: (field: ValueField) => string,
  onOther?: (text: string) => void,
): KubeObject {
  const title = [object.metadata.namespace, object.kind, object.metadata.name].filter(Boolean).join('/');
  const visit = (value: unknown, path: string[], name: string, before?: string): unknown => {
    if (Array.isArray(value)) {
      const optionBefore = (index: number) => /^--?([\w.-]+)$/.exec(String(value[index - 1]))?.[1];
      const commandBefore = (index: number) =>
        before === undefined ? undefined : `${before} ${value.slice(Math.max(0, index - 30), index).join(' ')}`;
      return value.map((each, index) =>
        visit(each, [...path, `${index}`], optionBefore(index) ?? name, commandBefore(index)),
      );
    }
    if (typeof value === 'object' && value !== null) {
      const entries = Object.entries(value).map(([key, each]) => {
        onOther?.(key);
        const { name: own, command = '', image = '' } = value as Labels;
        // With no command, the image's name is the best guess for the program's.
        const program = key === 'args' ? [command || image].flat().join(' ') : key === 'command' ? '' : undefined;
        return [key, visit(each, [...path, key], key === 'value' ? String(own) : key, program)];
      });
      return Object.fromEntries(entries);
    }
    if (typeof value !== 'string') return value;
    const [top = ''] = path;
    const isInside = isCustom(object) && !['apiVersion', 'kind', 'metadata'].includes(top);
    const isValue =
      path.some((key) => valueKeys.includes(key)) && !path.includes('labels') && !path.includes('openAPIV3Schema');
    if (!isValue && !isInside) {
      onOther?.(value);
      return value;
    }
    const inSecret = isKind(object, 'Secret') && (top === 'data' || top === 'stringData');
    const text = (inSecret && top === 'data') || top === 'binaryData' ? fromBase64(value.replace(/\s/g, '')) : value;
    const place = `${title} ${/^(string|binary)?data$/i.test(top) ? name : path.join('.')}`;
    const field = { place, name, text: text ?? value, stored: value, inSecret, isBinary: text === undefined };
    return change({ ...field, before: before && `${before.slice(-200).trimEnd()} ` });
  };
  return visit(object, [], '') as KubeObject;
}
