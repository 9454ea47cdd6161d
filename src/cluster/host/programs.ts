import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Progress } from '../../kit/progress.ts';
import { cached } from '../cached.ts';
import type { Home } from '../home.ts';
import { architecture } from '../machine.ts';
import { allOnPath, run } from '../run.ts';
import { download } from './download.ts';

const programs = {
  kind: {
    version: 'v0.31.0',
    ask: ['version'],
    suits: (major: number, minor: number) => major > 0 || minor >= 31,
    url: (version: string, mirror = 'https://github.com/kubernetes-sigs/kind/releases/download') =>
      `${mirror}/${version}/kind-${process.platform}-${architecture}`,
    checksum: '.sha256sum',
  },
  kubectl: {
    version: 'v1.34.3',
    ask: ['version', '--client'],
    // kubectl supports servers one minor version either side of its own.
    suits: (major: number, minor: number) => major === 1 && Math.abs(minor - 34) <= 1,
    url: (version: string, mirror = 'https://dl.k8s.io/release') =>
      `${mirror}/${version}/bin/${process.platform}/${architecture}/kubectl`,
    checksum: '.sha256',
  },
};

export type ProgramName = keyof typeof programs;

const folderOf = (home: Home, name: ProgramName): string =>
  join(home.cache, 'tools', `${name}-${programs[name].version}`);

/** A suitable copy from PATH or from an earlier download. */
export async function findProgram(home: Home, name: ProgramName): Promise<string | undefined> {
  // A drill's own wrappers are on PATH inside its shell.
  const candidates = allOnPath(name).filter((path) => !existsSync(join(dirname(path), '.faultdrill')));
  for (const path of [...candidates, join(folderOf(home, name), name)]) {
    const env = { KUBECONFIG: '/dev/null', KUBERC: 'off' };
    const said = await run(path, programs[name].ask, { env, seconds: 15 }).catch(() => '');
    const [, major, minor] = /v(\d+)\.(\d+)\./.exec(said) ?? [];
    if (programs[name].suits(Number(major), Number(minor))) return path;
  }
  return undefined;
}

export async function ensureProgram(home: Home, name: ProgramName, progress: Progress): Promise<string> {
  const found = await findProgram(home, name);
  if (found) return found;
  const { version, url, checksum } = programs[name];
  const from = url(version, process.env[`FAULTDRILL_${name.toUpperCase()}_MIRROR`] || undefined);
  // Anything already there did not answer as the program should.
  await rm(folderOf(home, name), { recursive: true, force: true });
  const folder = await progress.step(`Downloading ${name} ${version}`, () =>
    cached(folderOf(home, name), (draft) => download(from, from + checksum, join(draft, name))),
  );
  return join(folder, name);
}
