// The client library drops the fields of a kubeconfig that it does not know. These are the entries as they are written.

import { readFileSync } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import { load } from 'js-yaml';
import type { Fields } from '../util/fields.ts';

export interface ExecConfig {
  apiVersion?: string;
  command: string;
  args?: string[] | null;
  env?: { name: string; value: string }[] | null;
  interactiveMode?: string;
  provideClusterInfo?: boolean;
  installHint?: string;
}

export interface Entries {
  context: Fields & { cluster?: string; user?: string };
  cluster: Fields;
  user: Fields & { tokenFile?: string; exec?: ExecConfig };
}

/** The entries of one context, with absolute paths. The first file that has a name wins. */
export function entriesOf(files: string[], name: string): Entries {
  const parsed = files.map((file) => ({ file, config: load(readFileSync(file, 'utf8')) as Record<string, Fields[]> }));
  const find = <Key extends keyof Entries>(key: Key, wanted?: string): Entries[Key] => {
    const [found = {}] = parsed.flatMap(({ file, config }) =>
      (config?.[`${key}s`] ?? [])
        .filter((entry) => entry?.name === wanted)
        .map((entry) => withAbsolutePaths({ ...(entry[key] as Fields) }, dirname(file))),
    );
    return found;
  };
  const context = find('context', name);
  return { context, cluster: find('cluster', context.cluster), user: find('user', context.user) };
}

function withAbsolutePaths(fields: Entries['user'], folder: string): Fields {
  for (const key of ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'])
    if (fields[key]) fields[key] = resolve(folder, String(fields[key]));
  // A command with no folder in it is looked up on PATH.
  if (fields.exec?.command?.includes(sep))
    fields.exec = { ...fields.exec, command: resolve(folder, fields.exec.command) };
  return fields;
}

/** A kubeconfig that has only this context, as its current one. */
export const pinnedKubeconfig = (name: string, { context, cluster, user }: Entries): object => ({
  apiVersion: 'v1',
  kind: 'Config',
  'current-context': name,
  contexts: [{ name, context: { ...context, cluster: context.cluster ?? name, user: context.user ?? name } }],
  clusters: [{ name: context.cluster ?? name, cluster }],
  users: [{ name: context.user ?? name, user }],
});
