import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseAllDocuments, stringify } from 'yaml';
import type { KubeObject } from '../kube/objects.ts';

export type Values = Record<string, string | number>;

/**
 * Reads a file of manifests. `${name}` stands for a value: alone it keeps the value's type, and `${name:text}` makes
 * a number into text. Values are put in after parsing, so none can change the structure. Unknown names are left alone.
 */
export function readManifests(file: URL | string, values: Values = {}): KubeObject[] {
  const path = file instanceof URL ? fileURLToPath(file) : file;
  // Kubernetes reads YAML 1.1, where 0644 is octal, but takes a date for plain text.
  const documents = parseAllDocuments(new TextDecoder().decode(readFileSync(path)), {
    version: '1.1',
    customTags: (tags) => tags.filter((tag) => typeof tag === 'string' || !/timestamp$/.test(tag.tag)),
  });
  return documents.flatMap((document, index) => {
    const [error] = document.errors;
    if (error) throw new Error(`${path}: ${error.message.split('\n')[0]?.replace(/:$/, '')}`);
    const parsed = document.toJS({
      reviver: (_key, value) => (typeof value === 'string' ? fill(value, values) : value),
    });
    const objects: Partial<KubeObject>[] = parsed?.kind === 'List' ? parsed.items : parsed === null ? [] : [parsed];
    if (objects.some((object) => !object.apiVersion || !object.kind || !object.metadata?.name)) {
      throw new Error(`${path}: document ${index + 1} needs apiVersion, kind and metadata.name`);
    }
    return objects as KubeObject[];
  });
}

function fill(text: string, values: Values): string | number {
  const whole = /^\$\{(\w+)\}$/.exec(text)?.[1];
  const known = (name: string) => (Object.hasOwn(values, name) ? values[name] : undefined);
  if (whole) return known(whole) ?? text;
  return text.replace(/\$\{(\w+)(?::text)?\}/g, (placeholder, name: string) => String(known(name) ?? placeholder));
}

export function toYaml(object: object): string {
  return stringify(object, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 });
}
