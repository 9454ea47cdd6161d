// Compares what a PostgreSQL server says of its roles, schema and rows with what it said when the app was healthy.
import { counted } from '../../util/text.ts';

/** The output of describe.sql. Each key begins with a word for its kind, such as `role` or `column`. */
export type DatabaseFacts = Record<string, string>;

export interface DatabaseState {
  facts: DatabaseFacts;
  /** The UID of its pod. It is set if the data does not outlive that pod. */
  onlyIn?: string;
}

const kindOf = (key: string): string => key.slice(0, key.indexOf(' '));

export const namesOf = (facts: DatabaseFacts, kind: string): string[] =>
  Object.keys(facts).flatMap((key) => (kindOf(key) === kind ? key.slice(kind.length + 1) : []));

/** The facts that the app does not change by itself. */
export const steadyFacts = (first: DatabaseFacts, second: DatabaseFacts): DatabaseFacts =>
  Object.fromEntries(Object.entries(first).filter(([key, value]) => second[key] === value));

function lostRows(table: string, before: string, now: string): string[] {
  const [[count = '', ...digests], [countNow = '', ...digestsNow]] = [before.split(' '), now.split(' ')];
  const there = new Set(digestsNow);
  const isListed = digestsNow.length === Number(countNow);
  const lost = Math.max(
    Number(count) - Number(countNow),
    isListed ? digests.filter((each) => !there.has(each)).length : 0,
  );
  return lost > 0
    ? [`${lost} of the ${counted(Number(count), 'row')} of ${table} ${lost === 1 ? 'is' : 'are'} gone or changed.`]
    : [];
}

/**
 * A new table, column or index takes nothing away. A new pod shows what a setting does, and a real login what a
 * password does.
 */
export function databaseObjections(expected: DatabaseFacts, now: DatabaseFacts): string[] {
  const tableOf = (key: string) => `table ${/ of (\S+)$/.exec(key)?.[1]}`;
  const lost = Object.entries(expected).flatMap(([key, value]) => {
    const kind = kindOf(key);
    if (['setting', 'waiting', 'password', 'rule'].includes(kind) || now[key] === value) return [];
    if (kind === 'rows') return key in now ? lostRows(key.slice('rows '.length), value, now[key] ?? '') : [];
    // The loss of a table is said once.
    if (tableOf(key) in expected && !(tableOf(key) in now)) return [];
    return key in now ? `The ${key} was changed from "${value}" to "${now[key]}".` : `The ${key} is gone.`;
  });
  const added = Object.keys(now)
    .filter((key) => !(key in expected))
    .flatMap((key) => {
      const kind = kindOf(key);
      if (kind === 'rule')
        return `The ${key} in pg_hba.conf lets callers in with no proof, or with a password in plain text.`;
      const isOnOldTable = ['constraint', 'trigger'].includes(kind) && tableOf(key) in expected;
      return isOnOldTable || kind === 'role' || kind === 'membership' ? `The ${key} is new.` : [];
    });
  return [...lost, ...added];
}
