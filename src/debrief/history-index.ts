// Keeps what was worked out from each log, so that a log is read again only when it or faultdrill has changed.
import { readdirSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import { readRecord, writeRecord } from '../util/stored.ts';

/** The same few long texts are in many rows, so a row has each of its `Shared` values as a place in one list. */
interface Index<Shared, Own> {
  build: string;
  shared: Shared[];
  rows: [name: string, stamp: number, shared: number, own: Own][];
}

export interface Summary<Shared, Own> {
  name: string;
  shared: Shared;
  own: Own;
}

const fileOf = (folder: string): string => `${folder}-index.json`;
const build = (): string => `${import.meta.url} ${statSync(new URL(import.meta.url)).ctimeMs}`;

function readIndex<Shared, Own>(folder: string): Partial<Index<Shared, Own>> & { isNewer?: true } {
  try {
    const index = readRecord<Index<Shared, Own>>(fileOf(folder));
    return index?.build === build() ? index : {};
  } catch {
    // A newer faultdrill wrote it, so it is left as it is. The logs have all that it has.
    return { isNewer: true };
  }
}

/** Summarizes each log of the folder. A log for which `summarize` returns nothing is asked about again next time. */
export function summarizeLogs<Shared, Own>(
  folder: string,
  summarize: (name: string) => Omit<Summary<Shared, Own>, 'name'> | undefined,
): Summary<Shared, Own>[] {
  const { shared = [], rows: before = [], isNewer } = readIndex<Shared, Own>(folder);
  const known = new Map<string, (typeof before)[number]>();
  for (const row of before) known.set(row[0], row);
  const places = new Map(shared.map((value, place) => [JSON.stringify(value), place]));
  const rows: typeof before = [];
  let isChanged = false;
  for (const name of readdirSync(folder)) {
    const found = name.endsWith('.jsonl') ? statSync(folder + sep + name, { throwIfNoEntry: false }) : undefined;
    // Reading a pipe may never end.
    if (!found?.isFile()) continue;
    const [stamp, row] = [found.ctimeMs + found.size, known.get(name)];
    if (row?.[1] === stamp) {
      rows.push(row);
      continue;
    }
    const summary = summarize(name);
    if (!summary) continue;
    const key = JSON.stringify(summary.shared);
    if (!places.has(key)) places.set(key, shared.push(summary.shared) - 1);
    rows.push([name, stamp, places.get(key) ?? 0, summary.own]);
    isChanged = true;
  }
  // The index only saves time, so a folder that cannot be written to is no failure.
  if (!isNewer && (isChanged || rows.length !== before.length))
    writeRecord(fileOf(folder), { build: build(), shared, rows }).catch(() => {});
  return rows.map((row) => ({ name: row[0], shared: shared[row[2]] as Shared, own: row[3] }));
}
