import { mkdir, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { DrillDirectory } from './home.ts';

/** A link to the Helm that the directory's drills use. It exists once a drill has needed Helm. */
export const helmLink = (directory: DrillDirectory): string => join(directory.path, 'helm/bin/helm');

export async function linkHelm(directory: DrillDirectory, program: string): Promise<void> {
  await mkdir(dirname(helmLink(directory)), { recursive: true });
  await rm(helmLink(directory), { force: true });
  await symlink(program, helmLink(directory));
}

/** Variables that keep Helm away from the user's own settings, plugins and clusters. */
export function helmEnv(directory: DrillDirectory): Record<string, string> {
  const folders = ['CONFIG', 'CACHE', 'DATA'].map((name) => [`HELM_${name}_HOME`, join(directory.path, 'helm/home')]);
  const settings = ['NAMESPACE', 'DRIVER', 'KUBECONTEXT', 'KUBEAPISERVER', 'KUBETOKEN', 'KUBECAFILE', 'KUBEASUSER'];
  return Object.fromEntries([...folders, ...settings.map((name) => [`HELM_${name}`, ''])]);
}
