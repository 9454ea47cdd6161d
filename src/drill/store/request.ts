// The body of an API request, as the log holds it: a JSON value of a bounded size.

import type { AuditEntry } from '../../cluster/audit.ts';
import { isFields } from '../../util/fields.ts';

/** One of the player's API requests. */
export interface LoggedRequest extends AuditEntry {
  /** Set if the body was too large, so that `requestObject` lacks some of its fields. */
  isPartial?: true;
  /** What an `exec` ran. */
  command?: string;
}

const limits = { characters: 8000, shortenedText: 200, depth: 32 };
const omitted = '…';

const isKubectlsOwn = (key: string): boolean =>
  /\/last-applied-configuration$|^\$(setElementOrder|retainKeys)/.test(key);

/** A server-side apply sends such steps by itself, to take over the fields of a client-side one. */
const isKubectlsStep = (step: unknown): boolean =>
  isFields(step) && (step.path === '/metadata/managedFields' || step.path === '/metadata/resourceVersion');

export const isEmpty = (value: unknown): boolean => isFields(value) && Object.keys(value).length === 0;

/**
 * The body without the fields that kubectl adds for its own use, and without the maps that held nothing else. The API
 * server also logs a body that it refuses, and that may be nested too deeply for any code that follows.
 */
export function plainBody(body: unknown, depth = 0): unknown {
  if (typeof body !== 'object' || body === null) return body;
  if (depth >= limits.depth) return omitted;
  if (Array.isArray(body) && depth === 0 && body.length > 0 && body.every(isKubectlsStep)) return {};
  if (Array.isArray(body)) return body.map((item) => plainBody(item, depth + 1));
  const fields = Object.entries(body).flatMap(([key, value]) => {
    const plain = plainBody(value, depth + 1);
    return isKubectlsOwn(key) || (isEmpty(plain) && !isEmpty(value)) ? [] : [[key, plain]];
  });
  return Object.fromEntries(fields);
}

const sizeOf = (value: unknown): number => JSON.stringify(value)?.length ?? 0;

/** Shortens the long texts of a body that is too large. If that is not enough, its last fields are left out. */
export function boundedBody(body: unknown): Pick<LoggedRequest, 'requestObject' | 'isPartial'> {
  if (sizeOf(body) <= limits.characters) return { requestObject: body };
  const shorter: unknown = JSON.parse(JSON.stringify(body), (_key, value: unknown) =>
    typeof value === 'string' && value.length > limits.shortenedText
      ? value.slice(0, limits.shortenedText) + omitted
      : value,
  );
  if (sizeOf(shorter) <= limits.characters) return { requestObject: shorter };
  return { requestObject: beginningOf(shorter, limits.characters), isPartial: true };
}

/** As much of the value as fits into this many characters of JSON. */
function beginningOf(value: unknown, room: number): unknown {
  if (sizeOf(value) <= room) return value;
  if (typeof value !== 'object' || value === null) return undefined;
  const kept: [string, unknown][] = [];
  let left = room - '{}'.length;
  for (const [key, each] of Object.entries(value)) {
    left -= sizeOf(key) + ':,'.length;
    const part = beginningOf(each, left);
    if (part !== undefined) kept.push([key, part]);
    if (part !== each) break;
    left -= sizeOf(part);
  }
  if (kept.length === 0) return undefined;
  return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}
