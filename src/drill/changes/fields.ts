// Compares two versions of an object, field by field.

import { isDeepStrictEqual } from 'node:util';
import type { Fields } from '../../util/fields.ts';
import { isFields } from '../../util/fields.ts';

/** The way to a field. An item of a list is given by its name if all items have one, and otherwise by its position. */
export type Path = string[];

export interface FieldChange {
  path: Path;
  before: unknown;
  after: unknown;
  /** The path of the largest part around the field that only one version has. */
  part?: Path;
}

const hasNames = (list: Fields[]): boolean =>
  list.every(({ name }) => typeof name === 'string') && new Set(list.map(({ name }) => name)).size === list.length;

/** The parts of both versions by key, or undefined if the value is compared as a whole. */
function partsOf(before: unknown, after: unknown): [Fields, Fields] | undefined {
  if (before === undefined && after === undefined) return undefined;
  const versions = [before, after].filter((version) => version !== undefined);
  if (versions.every(isFields)) return [(before ?? {}) as Fields, (after ?? {}) as Fields];
  if (!versions.every((version) => Array.isArray(version) && version.every(isFields))) return undefined;
  const lists = [before ?? [], after ?? []] as [Fields[], Fields[]];
  const byName = (list: Fields[]) => Object.fromEntries(list.map((item) => [item.name, item]));
  if (lists.every(hasNames)) return [byName(lists[0]), byName(lists[1])];
  return lists[0].length === lists[1].length
    ? ([{ ...lists[0] }, { ...lists[1] }] as unknown as [Fields, Fields])
    : undefined;
}

const keysOf = ([before, after]: [Fields, Fields]): string[] => Object.keys({ ...before, ...after });
export const own = (fields: Fields, key: string): unknown => (Object.hasOwn(fields, key) ? fields[key] : undefined);

/** The fields that differ. A whole object, or an item of a list, that only one version has is one change. */
export function changedFields(before: unknown, after: unknown, path: Path = [], isItem = true): FieldChange[] {
  if (isDeepStrictEqual(before, after)) return [];
  const parts = isItem && (before === undefined || after === undefined) ? undefined : partsOf(before, after);
  if (!parts) return [{ path, before, after }];
  const isList = Array.isArray(before ?? after);
  const changes = keysOf(parts).flatMap((key) =>
    changedFields(own(parts[0], key), own(parts[1], key), [...path, key], isList),
  );
  return before === undefined || after === undefined ? changes.map((change) => ({ ...change, part: path })) : changes;
}

export const startsWith = (path: Path, start: Path): boolean => start.every((key, index) => key === path[index]);
export const overlap = (a: Path, b: Path): boolean => startsWith(a, b) || startsWith(b, a);

/** Stands for a map or list that exists, but has none of the fields that are shown. */
export const otherFields = 'OTHER_FIELDS';

/** Both versions with only these fields, and with what a reader needs to recognise the list items on the way. */
export function withOnly(before: unknown, after: unknown, paths: Path[], isItem = false): [unknown, unknown] {
  const parts = paths.some((path) => path.length === 0) ? undefined : partsOf(before, after);
  if (!parts) return [before, after];
  const isList = Array.isArray(before ?? after);
  const isNamed = 'name' in parts[0] && 'name' in parts[1];
  const isContext = (key: string) =>
    isItem && (isNamed ? key === 'name' : typeof parts[0][key] !== 'object' && parts[0][key] === parts[1][key]);
  const kept = keysOf(parts).flatMap((key) => {
    const below = paths.flatMap(([first, ...rest]) => (first === key ? [rest] : []));
    if (below.length === 0 && !isContext(key)) return [];
    return { key, versions: withOnly(own(parts[0], key), own(parts[1], key), below.length > 0 ? below : [[]], isList) };
  });
  const build = (side: 0 | 1) => {
    if ([before, after][side] === undefined) return undefined;
    const entries = kept.flatMap(({ key, versions }) =>
      versions[side] === undefined ? [] : [[key, versions[side]] as const],
    );
    if (entries.length === 0) return otherFields;
    return isList ? entries.map(([, value]) => value) : Object.fromEntries(entries);
  };
  return [build(0), build(1)];
}

/** The value at the end of a path. */
export function valueAt(value: unknown, [key, ...rest]: Path): unknown {
  if (key === undefined || typeof value !== 'object' || value === null) return key === undefined ? value : undefined;
  const named = Array.isArray(value) ? value.find((item) => item?.name === key) : undefined;
  return valueAt(named ?? own(value as Fields, key), rest);
}
