import { existsSync, readFileSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Home } from './home.ts';
import { onPath } from './run.ts';
import { blocker, type Finding, warning } from './supply.ts';

/** This machine's, as images and releases spell it. */
export const architecture = process.arch === 'x64' ? 'amd64' : process.arch;

/** What can be wrong with this machine whichever supply is used. */
export async function sharedFindings(home: Home): Promise<Finding[]> {
  const missing = ['git', 'bash'].filter((name) => !onPath(name));
  return [
    ...missing.map((name) => blocker(`${name} is not on PATH, and drills use it.`, `Install ${name}.`)),
    ...(await diskFindings(home.state, 2)),
    ...inotifyFindings(),
    ...proxyFindings(process.env),
  ];
}

export async function diskFindings(folder: string, gibibytes: number): Promise<Finding[]> {
  if (!existsSync(folder)) return diskFindings(dirname(folder), gibibytes);
  const { bavail, bsize } = await statfs(folder);
  const free = (bavail * bsize) / 2 ** 30;
  if (free >= gibibytes) return [];
  const what = `${folder} has ${free.toFixed(1)} GiB free, and a new cluster needs ${gibibytes}.`;
  return [warning(what, 'Free some space, or set FAULTDRILL_HOME and FAULTDRILL_CACHE to another disk.')];
}

export function inotifyFindings(): Finding[] {
  const file = '/proc/sys/fs/inotify/max_user_instances';
  const limit = existsSync(file) ? Number(readFileSync(file, 'utf8')) : Infinity;
  if (limit >= 512) return [];
  const what = `The inotify limit of ${limit} instances is too low for several clusters at once.`;
  return [warning(what, 'Run `sudo sysctl fs.inotify.max_user_instances=512`.')];
}

export function proxyFindings(env: NodeJS.ProcessEnv): Finding[] {
  const proxied = ['HTTP_PROXY', 'HTTPS_PROXY'].some((name) => env[name] || env[name.toLowerCase()]);
  if (!proxied) return [];
  const what = 'Proxy variables are set. They are kept out of the node, but `curl localhost` may use them.';
  return [warning(what, 'Add localhost and 127.0.0.1 to NO_PROXY.')];
}
