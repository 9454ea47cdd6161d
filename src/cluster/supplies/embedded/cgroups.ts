import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { mkdir, readFile, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { waitFor } from '../../../util/poll.ts';

const cgroupRoot = '/sys/fs/cgroup';

/**
 * The path of the cgroup `name` in each hierarchy. On v1 it is under the caller's cgroup, so the caller's limits apply
 * to the cluster. On v2 it is at the root, because a cgroup with processes cannot delegate controllers.
 */
export function cgroupFolders(name: string): string[] {
  if (existsSync(join(cgroupRoot, 'cgroup.controllers'))) return [join(cgroupRoot, name)];
  const own = readFileSync('/proc/self/cgroup', 'utf8').trim().split('\n');
  return own.flatMap((line) => {
    const [, controllers = '', path = ''] = /^\d+:([^:]*):(.*)$/.exec(line) ?? [];
    const hierarchy = join(cgroupRoot, controllers.replace('name=', '') || 'unified');
    if (!existsSync(hierarchy)) return [];
    // In a container the hierarchy's root is already the caller's cgroup.
    return [join(existsSync(join(hierarchy, path)) ? join(hierarchy, path) : hierarchy, name)];
  });
}

export async function createCgroups(folders: string[]): Promise<void> {
  for (const folder of folders) {
    await mkdir(folder, { recursive: true });
    if (!existsSync(join(folder, 'cpuset.effective_cpus'))) continue;
    // A new v1 cpuset has no CPUs or memory nodes, and accepts no process until they are set.
    for (const file of ['cpuset.cpus', 'cpuset.mems']) {
      await writeFile(join(folder, file), await readFile(join(dirname(folder), file)));
    }
  }
}

/** Kills every process in these cgroups and removes them. They contain only processes that the engine started. */
export async function removeCgroups(folders: string[]): Promise<void> {
  await waitFor(
    'the embedded engine to exit',
    async () => {
      const all = folders.filter((folder) => existsSync(folder)).flatMap(deepestFirst);
      for (const pid of new Set(all.flatMap(processesIn))) kill(pid);
      // A frozen process (docker pause) exits only after it is thawed.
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
