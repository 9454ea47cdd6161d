import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { mkdir, readFile, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { waitFor } from '../../../util/poll.ts';

const top = '/sys/fs/cgroup';

/**
 * Where a cgroup called `name` goes in each hierarchy. On v1 that is under the caller's own, which keeps the cluster
 * inside the caller's limits. On v2 a cgroup with processes cannot hand controllers down, so it goes at the top.
 */
export function cgroupFolders(name: string): string[] {
  if (existsSync(join(top, 'cgroup.controllers'))) return [join(top, name)];
  const own = readFileSync('/proc/self/cgroup', 'utf8').trim().split('\n');
  return own.flatMap((line) => {
    const [, controllers = '', path = ''] = /^\d+:([^:]*):(.*)$/.exec(line) ?? [];
    const hierarchy = join(top, controllers.replace('name=', '') || 'unified');
    if (!existsSync(hierarchy)) return [];
    // In a container the hierarchy's root is already the caller's cgroup.
    return [join(existsSync(join(hierarchy, path)) ? join(hierarchy, path) : hierarchy, name)];
  });
}

export async function makeCgroups(folders: string[]): Promise<void> {
  for (const folder of folders) {
    await mkdir(folder, { recursive: true });
    if (!existsSync(join(folder, 'cpuset.effective_cpus'))) continue;
    // A v1 cpuset starts empty, and takes no process until it is filled in.
    for (const file of ['cpuset.cpus', 'cpuset.mems']) {
      await writeFile(join(folder, file), await readFile(join(dirname(folder), file)));
    }
  }
}

/** Ends every process in these cgroups, which hold only what the engine started, and removes them. */
export async function removeCgroups(folders: string[]): Promise<void> {
  await waitFor(
    'the private engine to end',
    async () => {
      const all = folders.filter((folder) => existsSync(folder)).flatMap(deepestFirst);
      for (const pid of new Set(all.flatMap(processesIn))) kill(pid);
      // A frozen process (docker pause) dies only once it is thawed.
      for (const state of all.map((folder) => join(folder, 'freezer.state'))) {
        if (existsSync(state)) await writeFile(state, 'THAWED');
      }
      for (const folder of all) await rmdir(folder);
      return undefined;
    },
    60,
  );
}

function deepestFirst(folder: string): string[] {
  const children = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return [...children.flatMap((child) => deepestFirst(join(folder, child.name))), folder];
}

function processesIn(folder: string): number[] {
  const pids = readFileSync(join(folder, 'cgroup.procs'), 'utf8').split('\n').map(Number);
  return pids.filter((pid) => pid > 0);
}

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
