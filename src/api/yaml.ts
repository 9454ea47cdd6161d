import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { type Document, LineCounter, parseAllDocuments, type ScalarTag, stringify, type Tags } from 'yaml';
import type { KubeObject } from '../kube/objects.ts';
import { messageOf } from '../util/problem.ts';
import { valueOfDocument } from '../util/yaml-aliases.ts';
import { booleanOf, numberOf } from '../util/yaml-scalars.ts';

/** The values for the placeholders in a manifest. */
export type Values = Record<string, string | number>;

/** A place in an author's file. */
export interface SourceLocation {
  file: string;
  line?: number;
}

export class ManifestError extends Error {
  readonly location: SourceLocation;

  constructor(location: SourceLocation, message: string) {
    super(message);
    this.location = location;
  }
}

/** The library calls only `test` on a tag's pattern, so a function can stand in for it. */
const scalarTag = (name: string, read: (text: string) => unknown): ScalarTag => ({
  tag: `tag:yaml.org,2002:${name}`,
  default: true,
  identify: (value) => typeof value === (name === 'bool' ? 'boolean' : 'number'),
  test: { test: (text: string) => read(text) !== undefined } as RegExp,
  resolve: read,
  stringify: ({ value }) => String(value),
});

/** YAML 1.1, with booleans and numbers exactly as Kubernetes reads them. A date is plain text. */
const dialect = {
  version: '1.1',
  customTags: (tags: Tags): Tags => [
    ...tags.filter((tag) => typeof tag === 'string' || !/:(timestamp|int|float|bool)$/.test(tag.tag)),
    scalarTag('bool', booleanOf),
    scalarTag('int', numberOf),
    scalarTag('float', numberOf),
  ],
} as const;

const locations = new WeakMap<KubeObject, SourceLocation>();

/** Where an object was read from, so that an error about it can name the file and line. */
export const locationOf = (object: KubeObject): SourceLocation | undefined => locations.get(object);

/** Deep copies that keep the locations of their originals. */
export function copyObjects(objects: KubeObject[]): KubeObject[] {
  return objects.map((object) => {
    const [copy, location] = [structuredClone(object), locations.get(object)];
    if (location) locations.set(copy, location);
    return copy;
  });
}

const parsedTexts = new Map<string, { documents: Document.Parsed[]; lineCounter: LineCounter }>();

/** A plan reads the same few files many times, with other values. */
function parseText(text: string) {
  const lineCounter = new LineCounter();
  const options = { ...dialect, lineCounter, prettyErrors: false };
  const parsed = parsedTexts.get(text) ?? {
    documents: parseAllDocuments(text.replace(/\r\n?/g, '\n'), options),
    lineCounter,
  };
  parsedTexts.set(text, parsed);
  return parsed;
}

/**
 * Reads a file of manifests as YAML 1.1, as Kubernetes does. `${name}` is replaced by a value. Alone it keeps the
 * value's type, and `${name:text}` turns a number into text. Values are put in after parsing, so they cannot change the
 * structure. Unknown names are left as they are.
 */
export function readManifests(file: URL | string, values: Values = {}): KubeObject[] {
  const path = file instanceof URL ? fileURLToPath(file) : file;
  const { documents, lineCounter } = parseText(new TextDecoder().decode(readFileSync(path)));
  const at = (offset = 0) => ({ file: path, line: lineCounter.linePos(offset).line });
  return documents.flatMap((document) => {
    const [error] = document.errors;
    if (error) throw new ManifestError(at(error.pos[0]), `this is not valid YAML: ${error.message}`);
    const location = at(document.contents?.range[0]);
    let parsed: KubeObject | null;
    try {
      const reviver = (_key: unknown, value: unknown) => (typeof value === 'string' ? fill(value, values) : value);
      // An alias is the same object as its anchor. A copy keeps a change to one of them from changing both.
      parsed = JSON.parse(JSON.stringify(valueOfDocument(document)), reviver);
    } catch (thrown) {
      throw new ManifestError(location, `this is not valid YAML: ${messageOf(thrown)}`);
    }
    const objects = parsed?.kind === 'List' ? (parsed.items as KubeObject[]) : parsed === null ? [] : [parsed];
    if (!Array.isArray(objects)) throw new ManifestError(location, 'this List needs `items`');
    if (objects.some((object) => !object?.apiVersion || !object.kind || !object.metadata?.name))
      throw new ManifestError(location, 'this document needs apiVersion, kind and metadata.name');
    for (const object of objects) locations.set(object, location);
    return objects;
  });
}

function fill(text: string, values: Values): string | number {
  const whole = /^\$\{(\w+)\}$/.exec(text)?.[1];
  const known = (name: string) => (Object.hasOwn(values, name) ? values[name] : undefined);
  if (whole) return known(whole) ?? text;
  return text.replace(/\$\{(\w+)(?::text)?\}/g, (placeholder, name: string) => String(known(name) ?? placeholder));
}

/** The value of each document in YAML that Kubernetes wrote. */
export const parseYaml = (text: string): unknown[] =>
  parseAllDocuments(text, dialect).flatMap((document) => document.toJS() ?? []);

/** Writes a value as YAML that Kubernetes reads back unchanged. */
export function toYaml(object: object): string {
  return stringify(object, { ...dialect, compat: 'yaml-1.1', aliasDuplicateObjects: false, lineWidth: 0 });
}
