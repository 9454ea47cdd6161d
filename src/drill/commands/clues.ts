// Says whether a command's output held a fault's value.

import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../../kube/objects.ts';
import { asPattern } from '../../util/text.ts';
import type { FieldChange, Path } from '../changes/fields.ts';
import { changedFields, valueAt } from '../changes/fields.ts';
import { settingsIn } from '../ledger/loss.ts';
import { wordsIn } from '../ledger/names.ts';

/** A text that only the fault has put into the app. */
export interface Clue {
  text: string;
  /** Set if the text is common, such as a small number. It then counts only beside its field's name, in its object. */
  place?: { field: string; object: string };
}

interface Leaf {
  text: string;
  field: string;
}

/** Keys that say nothing about a field by themselves. */
const isGeneral = (key: string): boolean => /^(\d+|value|name|key|data)$/.test(key);

/** Each value, and each line of a file, with the name of its field. */
function leavesOf(value: unknown, field: string): Leaf[] {
  if (value === undefined || value === null) return [];
  if (typeof value !== 'object') return settingsIn(String(value)).map((text) => ({ text: String(text), field }));
  const { name } = value as { name?: unknown };
  const nameOf = (key: string) => (key === 'value' && typeof name === 'string' ? name : isGeneral(key) ? field : key);
  return Object.entries(value).flatMap(([key, each]) => leavesOf(each, nameOf(key)));
}

/**
 * The clues in one of a fault's objects. `paths` are the fields that it broke in the manifests. Without any, a hook has
 * broken the object, and each value that differs from the `healthy` one counts.
 */
export function cluesIn(
  live: KubeObject,
  healthy: KubeObject | undefined,
  paths: Path[],
  everyday: Set<string>,
): Clue[] {
  // The API server adds defaults to what a manifest leaves out, and those are hardly ever `true`.
  const isAltered = ({ before, after }: FieldChange) => before !== undefined || after === true;
  const altered = healthy ? changedFields(healthy, live).filter(isAltered) : [];
  const broken = paths.length > 0 ? paths : altered.map(({ path }) => path);
  return broken.flatMap((path) => {
    const field = path.findLast((key) => !isGeneral(key)) ?? '';
    const contentOf = (object?: KubeObject) =>
      path.length > 0 ? valueAt(object, path) : object && { ...object, apiVersion: null, kind: null, metadata: null };
    const old = leavesOf(contentOf(healthy), field);
    const added = leavesOf(contentOf(live), field).filter((leaf) => !old.some((each) => isDeepStrictEqual(each, leaf)));
    const clues = added.map(({ text, field }): Clue => {
      const isCommon = everyday.has(text) || text.length < 3 || /^(\d{1,3}|true|false|[A-Z][A-Za-z]*)$/.test(text);
      return isCommon ? { text, place: { field, object: live.metadata.name } } : { text };
    });
    // A whole object has many ordinary fields, and those are not what is wrong with it.
    return path.length === 0 && clues.some(({ place }) => !place) ? clues.filter(({ place }) => !place) : clues;
  });
}

/** The values and names that any look at the healthy app may show. */
export const everydayTexts = (objects: KubeObject[]): Set<string> =>
  new Set([...leavesOf(objects, '').map(({ text }) => text), ...wordsIn(objects)]);

const squeezed = (text: string): string => text.replace(/\s+/g, ' ');
const bare = (text: string): string => text.toLowerCase().replace(/[^a-z\d]/g, '');

/** `command` may name the field or the object, as one with `-o jsonpath` does. */
export function holds(output: string, command: string, { text, place }: Clue): boolean {
  const pattern = new RegExp(`${/^\w/.test(text) ? '(?<![\\w.-])' : ''}${asPattern(squeezed(text))}(?![\\w-]|\\.\\w)`);
  const lines = output.replaceAll('\\n', '\n').replaceAll('\\"', '"').split('\n').map(squeezed);
  if (!place) return lines.some((line) => pattern.test(line));
  if (!`${command} ${output}`.includes(place.object)) return false;
  const isNamed = (near: string) => bare(near).includes(bare(place.field));
  const isRow = (line: string) => /^[A-Z]/.test(text) && line.trimStart().split(' ')[0]?.endsWith(place.object);
  return lines.some(
    (line, index) =>
      pattern.test(line) &&
      (isNamed(line) ||
        isRow(line) ||
        (/^\W*value\b/.test(line) && isNamed(lines[index - 1] ?? '')) ||
        (/jsonpath|columns|template|jq|yq/.test(command) && isNamed(command))),
  );
}
