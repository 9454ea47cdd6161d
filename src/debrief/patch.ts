// Reads which fields a patch sets. It takes any JSON value, because the API server logs what it refuses too.

import { isDeepStrictEqual } from 'node:util';
import type { Path } from '../drill/changes/fields.ts';
import { valueAt } from '../drill/changes/fields.ts';
import type { Activity } from '../drill/store/activity.ts';
import { isFields } from '../util/fields.ts';

export interface SetField {
  /** A list item is given by its name, and is left out if it has none. */
  path: Path;
  /** It is null if the field is removed. */
  value: unknown;
  /** Set if only one item of the list is removed, and it has no name: its key, such as a port's number, or else null. */
  item?: unknown;
}

/** A server-side apply is a patch whose body is the whole object. */
export const isWholeObject = (body: unknown): boolean => isFields(body) && 'apiVersion' in body && 'kind' in body;

/** For a JSON patch, a merge patch or a strategic merge patch. */
export function fieldsSetBy(patch: unknown): SetField[] {
  if (!Array.isArray(patch)) return isFields(patch) ? fieldsIn(patch, []) : [];
  return patch.filter(isFields).flatMap(({ op, path, value = null }) => {
    if (op === 'test' || typeof path !== 'string') return [];
    const keys = path.split('/').filter((key) => !/^(\d*|-)$/.test(key));
    const names = keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
    return op === 'remove' && /\/\d+$/.test(path) ? { path: names, value: null, item: null } : fieldsIn(value, names);
  });
}

function fieldsIn(value: unknown, path: Path): SetField[] {
  if (Array.isArray(value) && value.some((item) => typeof item === 'object'))
    return value.flatMap((item) => fieldsIn(item, path));
  if (!isFields(value)) return [{ path, value }];
  const { name, $patch, ...rest } = value;
  const below = typeof name === 'string' ? [...path, name] : path;
  if ($patch === 'delete') return [{ path: below, value: null, item: Object.values(rest)[0] }];
  if (Object.keys(rest).length > 0)
    return Object.entries(rest).flatMap(([key, each]) => fieldsIn(each, [...below, key]));
  if (name !== undefined) return fieldsIn(name, [...path, 'name']);
  return path.length > 0 ? [{ path, value: {} }] : [];
}

/** Deleting a pod, or `kubectl rollout restart`. */
export function isRestart({ effect, verb, resource, request, isPartial }: Activity): boolean {
  if (effect !== 'change') return false;
  if (resource === 'pods') return verb.startsWith('delete');
  const [only, ...others] = Array.isArray(request) || isPartial ? [] : fieldsSetBy(request);
  const [parents, key = ''] = [only?.path.slice(0, -1).join('.'), only?.path.at(-1)];
  const isStamp = parents === 'spec.template.metadata.annotations' && key.endsWith('/restartedAt');
  return isStamp && only?.value !== null && others.length === 0;
}

/** `kubectl rollout undo` puts a whole earlier pod template in place of the current one. */
export function isRollback({ verb, request }: Activity): boolean {
  if (verb !== 'patch') return false;
  if (!Array.isArray(request)) return valueAt(request, ['spec', 'template', '$patch']) === 'replace';
  return isDeepStrictEqual(
    request.map((step) => step?.path),
    ['/spec/template', '/metadata/annotations'],
  );
}
