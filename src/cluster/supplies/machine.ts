import { existsSync, readFileSync } from 'node:fs';
import { stat, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { onPath } from '../../util/run.ts';
import { blocker, type Finding, warning } from './supply.ts';

/** The CPU architecture of this machine's programs, as named in release files. The engine's may differ. */
export const architecture = process.arch === 'x64' ? 'amd64' : process.arch;

/** The checks that apply to both supplies. */
export function sharedFindings(): Finding[] {
  const missing = ['git', 'bash'].filter((name) => !onPath(name));
  return [
    ...missing.map((name) => blocker(`${name} is not on PATH, and drills use it.`, `Install ${name}.`)),
    ...inotifyFindings(),
    ...proxyFindings(process.env),
  ];
}

export interface Disk {
  /** A folder on the disk, or a description of the disk. */
  name: string;
  freeBytes: number;
  /** Unset if the disk is in a virtual machine. */
  device?: number;
}

/** The disk that a folder is on, or will be on once it is created. */
export async function diskOf(folder: string): Promise<Disk> {
  if (!existsSync(folder)) return { ...(await diskOf(dirname(folder))), name: folder };
  const { bavail, bsize } = await statfs(folder);
  return { name: folder, freeBytes: bavail * bsize, device: (await stat(folder)).dev };
}

const freeOrMoveFolders = 'Free some space, or set FAULTDRILL_HOME and FAULTDRILL_CACHE to another disk.';

export function diskFindings({ name, freeBytes }: Disk, gibibytes: number, cure = freeOrMoveFolders): Finding[] {
  const free = freeBytes / 2 ** 30;
  if (free >= gibibytes) return [];
  return [warning(`${name} has ${free.toFixed(1)} GiB free, but about ${gibibytes} GiB is needed there.`, cure)];
}

export function inotifyFindings(): Finding[] {
  const file = '/proc/sys/fs/inotify/max_user_instances';
  const limit = existsSync(file) ? Number(readFileSync(file, 'utf8')) : Infinity;
  if (limit >= 512) return [];
  const what = `The inotify limit of ${limit} instances is too low for several clusters at once.`;
  return [warning(what, 'Run `sudo sysctl fs.inotify.max_user_instances=512`.')];
}

const hasProxy = (env: NodeJS.ProcessEnv): boolean =>
  ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY'].some((name) => env[name] || env[name.toLowerCase()]);

/** If a proxy is set, returns the variables that make `curl localhost` bypass it. */
export function loopbackWithoutProxy(env: NodeJS.ProcessEnv = process.env): Record<string, string> {
  if (!hasProxy(env)) return {};
  const listed = [env.no_proxy, env.NO_PROXY].flatMap((list) => list?.split(',') ?? []).map((host) => host.trim());
  // `*` matches every host only if it is the whole value.
  const hosts = listed.includes('*') ? '*' : [...new Set([...listed, 'localhost', '127.0.0.1'])].filter(Boolean).join();
  return { NO_PROXY: hosts, no_proxy: hosts };
}

export function proxyFindings(env: NodeJS.ProcessEnv): Finding[] {
  if (!hasProxy(env)) return [];
  const what =
    "Proxy variables are set. Containers do not get them, and a drill's shell bypasses the proxy for localhost.";
  return [warning(what, 'For your browser and other shells, add localhost and 127.0.0.1 to NO_PROXY.')];
}
