import { existsSync, readdirSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Home } from '../../cluster/home.ts';
import { pinnedKubeconfig } from '../../kube/kubeconfig-entries.ts';
import type { UserAccess } from '../../kube/user-access.ts';
import { UsageProblem } from '../../util/problem.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import type { UndoRecord } from '../../workload/agent/undo.ts';

/** Records what a `blindspot` run may leave on a cluster. It is written before the run creates anything there. */
export interface JournalEntry {
  id: string;
  kubeconfig: string;
  context: string;
  server: string;
  /** The namespaces where the run creates objects: first the Service's, then the probe's. */
  namespaces: string[];
  service: string;
  /** Only for --in-place. */
  undo?: UndoRecord;
  /** Only for --faults, whose shadows also have Deployments, Ingresses and NetworkPolicies. */
  hasPods?: boolean;
}

const folderOf = (home: Home): string => join(home.state, 'undo');
const fileOf = (home: Home, id: string): string => join(folderOf(home), `${id}.json`);

export const writeEntry = (home: Home, entry: JournalEntry): Promise<void> =>
  writeRecord(fileOf(home, entry.id), entry);

const kubeconfigOf = (home: Home, id: string): string => join(folderOf(home), `${id}.kubeconfig`);

/** The user's own file may have production as its current context. This one has only the target, and goes with the entry. */
export async function writeGateKubeconfig(home: Home, id: string, { context, entries }: UserAccess): Promise<string> {
  await writeFile(kubeconfigOf(home, id), JSON.stringify(pinnedKubeconfig(context, entries)), { mode: 0o600 });
  return kubeconfigOf(home, id);
}

export async function deleteEntry(home: Home, id: string): Promise<void> {
  for (const file of [kubeconfigOf(home, id), fileOf(home, id)]) await rm(file, { force: true });
}

export function pendingIds(home: Home): string[] {
  return existsSync(folderOf(home))
    ? readdirSync(folderOf(home)).flatMap((name) => /^(\w+)\.json$/.exec(name)?.[1] ?? [])
    : [];
}

export function readEntry(home: Home, id: string): JournalEntry {
  const entry = readRecord<JournalEntry>(fileOf(home, id));
  if (entry) return entry;
  throw new UsageProblem(
    `${fileOf(home, id)} is damaged. It was not changed.`,
    'The cluster has a copy. Run `faultdrill restore --context NAME`, and then delete the file.',
  );
}
