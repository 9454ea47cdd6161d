import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Home } from '../../cluster/home.ts';
import { exit, Problem } from '../../util/problem.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import type { Undo } from '../../workload/agent/undo.ts';

/** What a run of `blindspot` may have left on a cluster. It is written before anything is made there. */
export interface Entry {
  id: string;
  kubeconfig: string;
  context: string;
  server: string;
  /** Where it makes things: the Service's namespace, and the probe's. */
  namespaces: string[];
  service: string;
  /** Only for --in-place. */
  undo?: Undo;
}

const folderOf = (home: Home): string => join(home.state, 'undo');
const fileOf = (home: Home, id: string): string => join(folderOf(home), `${id}.json`);

export const writeEntry = (home: Home, entry: Entry): Promise<void> => writeRecord(fileOf(home, entry.id), entry);
export const dropEntry = (home: Home, id: string): Promise<void> => rm(fileOf(home, id), { force: true });

export function pendingIds(home: Home): string[] {
  return existsSync(folderOf(home))
    ? readdirSync(folderOf(home)).flatMap((name) => /^(\w+)\.json$/.exec(name)?.[1] ?? [])
    : [];
}

export function readEntry(home: Home, id: string): Entry {
  const entry = readRecord<Entry>(fileOf(home, id));
  if (entry) return entry;
  throw new Problem(
    `${fileOf(home, id)} is damaged, and is left as it is.`,
    'The cluster has a copy: run `faultdrill restore --context NAME`, then remove the file.',
    exit.usage,
  );
}
