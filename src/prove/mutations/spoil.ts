// Makes a change that no author has listed: it deletes an object, drops or alters a field, or spoils a line of a file.

import { names } from '../../drill/ledger/names.ts';
import type { Versions } from '../../kube/kinds.ts';
import { isKind, titleOf } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';

export interface Mutation extends Versions {
  /** Says what is done. */
  title: string;
  /** Set if it is on the list of harmless changes, so that a refusal is a wrong verdict. */
  isHarmless?: boolean;
}

/** Picks one of the items. Each call is a new choice. */
export type Picker = <T>(items: readonly T[]) => T | undefined;

type Key = string | number;

/** The way to every field below the name, whether it is a value or has fields of its own. */
function fieldsOf(value: unknown, path: Key[] = []): Key[][] {
  const below = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const isIdentity = /^(|apiVersion|kind|metadata( name| namespace)?)$/.test(path.join(' '));
  return [
    ...(isIdentity ? [] : [path]),
    ...below.flatMap(([key, each]) => fieldsOf(each, [...path, Array.isArray(value) ? Number(key) : key])),
  ];
}

const read = (object: unknown, path: Key[]): unknown =>
  path.reduce((value, key) => Reflect.get(value as object, key), object);

function withField(object: KubeObject, path: Key[], value: unknown): KubeObject {
  const copy = structuredClone(object);
  const [parent, key = ''] = [read(copy, path.slice(0, -1)) as object, path.at(-1)];
  if (value !== undefined) Reflect.set(parent, key, value);
  else if (Array.isArray(parent)) parent.splice(Number(key), 1);
  else Reflect.deleteProperty(parent, key);
  return copy;
}

/** The API server refuses any other word in place of these. */
const choices = [
  ['Always', 'Never', 'IfNotPresent'],
  ['Cluster', 'Local'],
  ['TCP', 'UDP'],
  ['None', 'ClientIP'],
  ['ClusterFirst', 'Default'],
  ['HTTP', 'HTTPS'],
  ['Ingress', 'Egress'],
  ['Retain', 'Delete'],
  ['RuntimeDefault', 'Unconfined'],
  ['Prefix', 'Exact'],
  ['ClusterIP', 'NodePort'],
];

function altered(value: unknown, pick: Picker): unknown {
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'number') return pick([value + 1, value - 1, 0, value * 100]);
  if (typeof value !== 'string') return value;
  const others = choices.find((words) => words.includes(value))?.filter((word) => word !== value);
  const [, number, unit] = /^(\d+)(\D*)$/.exec(value) ?? [];
  if (number) return `${altered(Number(number), pick)}${unit}`;
  return pick(others ?? [`${value}x`, value.slice(0, -1), value.slice(1), 'other']);
}

const lineSpoilers: ((line: string, pick: Picker) => string)[] = [
  () => '',
  (line) => line.slice(0, -1),
  (line) => line.replace(/\w+/, '$&x'),
  (line) => `${line}\n${line}`,
  (line) => `${line}\n}{ "`,
  (line, pick) => line.replace(/[\w./*]+(?=\W*$)/, (word) => String(altered(word, pick))),
];

const named = (object: KubeObject, path: Key[] = []): string =>
  `${path.length > 0 ? `${path.join('.')} of ` : ''}${titleOf(object)}`;

/** An object with many fields is more likely to be chosen for a field, but every object can be. */
function pickField(objects: KubeObject[], pick: Picker, fits = (_value: unknown) => true) {
  const among = pick([true, false]) ? objects : [pick(objects) ?? []].flat();
  return pick(
    among.flatMap((object) => fieldsOf(object).flatMap((path) => (fits(read(object, path)) ? { object, path } : []))),
  );
}

export type Maker = (objects: KubeObject[], pick: Picker) => Mutation | undefined;

const deleteObject: Maker = (objects, pick) => {
  const object = pick(objects);
  return object && { title: `delete ${named(object)}`, object, before: object };
};

const dropField: Maker = (objects, pick) => {
  const { object, path = [] } = pickField(objects, pick) ?? {};
  return (
    object && {
      title: `drop ${named(object, path)}`,
      object,
      before: object,
      after: withField(object, path, undefined),
    }
  );
};

const alterField: Maker = (objects, pick) => {
  const { object, path = [] } =
    pickField(objects, pick, (value) => typeof value !== 'object' && !`${value}`.includes('\n')) ?? {};
  if (!object) return undefined;
  const isSecret = isKind(object, 'Secret') && path[0] === 'data';
  const value = isSecret ? btoa(`${atob(String(read(object, path)))}x`) : altered(read(object, path), pick);
  const title = `set ${named(object, path)} to ${isSecret ? 'another value' : JSON.stringify(value)}`;
  return { title, object, before: object, after: withField(object, path, value) };
};

const spoilLine: Maker = (objects, pick) => {
  const mounted = objects.filter(
    (object) => isKind(object, 'ConfigMap') && objects.some((owner) => names(owner, object)),
  );
  const { object, path = [] } =
    pickField(mounted, pick, (value) => typeof value === 'string' && value.includes('\n')) ?? {};
  if (!object) return undefined;
  const lines = String(read(object, path)).split('\n');
  const index = pick(lines.flatMap((line, place) => (line.trim() ? place : []))) ?? 0;
  const spoilt = pick(lineSpoilers)?.(lines[index] ?? '', pick) ?? '';
  const title = `make line ${index + 1} of ${named(object, path)} ${JSON.stringify(spoilt.trim().slice(0, 100))}`;
  return { title, object, before: object, after: withField(object, path, lines.with(index, spoilt).join('\n')) };
};

export const spoilers: Maker[] = [deleteObject, dropField, dropField, alterField, alterField, spoilLine, spoilLine];
