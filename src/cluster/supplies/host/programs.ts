import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cached } from '../../../util/cached.ts';
import type { Progress } from '../../../util/progress.ts';
import { allOnPath, run } from '../../../util/run.ts';
import type { Home } from '../../home.ts';
import { type KubernetesVersion, rankOf, versionOf } from '../../versions.ts';
import { architecture } from '../machine.ts';
import { download } from './download.ts';

const programs = {
  kind: {
    release: (version: KubernetesVersion) => version.kind,
    versionArgs: ['version'],
    isCompatible: (found: number, wanted: number) => found >= wanted,
    url: (release: string, mirror = 'https://github.com/kubernetes-sigs/kind/releases/download') =>
      `${mirror}/${release}/kind-${process.platform}-${architecture}`,
    checksumSuffix: '.sha256sum',
  },
  kubectl: {
    release: (version: KubernetesVersion) => version.release,
    versionArgs: ['version', '--client'],
    // kubectl supports servers one minor version either side of its own.
    isCompatible: (found: number, wanted: number) => Math.abs(found - wanted) <= 1,
    url: (release: string, mirror = 'https://dl.k8s.io/release') =>
      `${mirror}/${release}/bin/${process.platform}/${architecture}/kubectl`,
    checksumSuffix: '.sha256',
  },
};

export type ProgramName = keyof typeof programs;

const releaseOf = (name: ProgramName, kubernetes?: string): string => programs[name].release(versionOf(kubernetes));
const downloadFolder = (home: Home, name: ProgramName, release: string): string =>
  join(home.cache, 'tools', `${name}-${release}`);

/** Leaves out the wrapper scripts that the player shell puts on PATH. */
export const realProgramsOnPath = (name: string): string[] =>
  allOnPath(name).filter((path) => !existsSync(join(dirname(path), '.faultdrill')));

/** Finds a copy that is compatible with this Kubernetes version, on PATH or from an earlier download. */
export async function findProgram(home: Home, name: ProgramName, kubernetes?: string): Promise<string | undefined> {
  const release = releaseOf(name, kubernetes);
  for (const path of [...realProgramsOnPath(name), join(downloadFolder(home, name, release), name)]) {
    const env = { KUBECONFIG: '/dev/null', KUBERC: 'off' };
    const printed = await run(path, programs[name].versionArgs, { env, seconds: 15 }).catch(() => '');
    if (programs[name].isCompatible(rankOf(/v\d+\.\d+\.\d/.exec(printed)?.[0] ?? ''), rankOf(release))) return path;
  }
  return undefined;
}

export async function ensureProgram(
  home: Home,
  name: ProgramName,
  progress: Progress,
  kubernetes?: string,
): Promise<string> {
  const found = await findProgram(home, name, kubernetes);
  if (found) return found;
  const release = releaseOf(name, kubernetes);
  const folder = downloadFolder(home, name, release);
  const mirror = process.env[`FAULTDRILL_${name.toUpperCase()}_MIRROR`]?.trim().replace(/\/$/, '');
  const url = programs[name].url(release, mirror || undefined);
  const source = { url, checksumUrl: url + programs[name].checksumSuffix, partial: `${folder}.partial` };
  // An earlier download in this folder failed the version check, so remove it.
  await rm(folder, { recursive: true, force: true });
  await progress.step(`Downloading ${name} ${release}`, (report) =>
    cached(folder, (draft) => download({ ...source, file: join(draft, name) }, report)),
  );
  return join(folder, name);
}
