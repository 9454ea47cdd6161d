import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { scaled } from '../../../util/deadline.ts';
import { locked } from '../../../util/lock.ts';
import { poll } from '../../../util/poll.ts';
import { Problem } from '../../../util/problem.ts';
import { readRecord, writeRecord } from '../../../util/stored.ts';
import { containers, type Engine, engine } from '../../engine.ts';
import type { Home } from '../../home.ts';
import { cgroupFolders, makeCgroups, removeCgroups } from './cgroups.ts';

const folderOf = (home: Home): string => join(home.state, 'engine');
const cgroupRecord = (home: Home): string => join(folderOf(home), 'cgroups.json');
// A socket's path is limited to 108 bytes, which a state folder can exceed.
const socketOf = (home: Home): string => `/run/faultdrill/${home.id}/docker.sock`;

export function daemonEnv(home: Home): Record<string, string> {
  // The user's own contexts, certificates and proxy settings are for their engine, not this one.
  const unset = { DOCKER_CONTEXT: '', DOCKER_TLS_VERIFY: '', DOCKER_CERT_PATH: '', DOCKER_API_VERSION: '' };
  return { ...unset, DOCKER_HOST: `unix://${socketOf(home)}`, DOCKER_CONFIG: join(folderOf(home), 'client') };
}

const answers = (tools: Engine): Promise<boolean> =>
  engine(tools, ['version'], { seconds: 20 }).then(Boolean, () => false);

/** Starts this home's private dockerd from the root at `root`, unless it is running. It outlives this process. */
export function startDaemon(home: Home, root: string, tools: Engine): Promise<void> {
  return locked(folderOf(home), 'starting the engine', 120, async () => {
    if (await answers(tools)) return;
    await removeRemains(home);
    const cgroups = cgroupFolders(`faultdrill-${home.id}`);
    await writeRecord(cgroupRecord(home), cgroups);
    await makeCgroups(cgroups);
    const data = join(folderOf(home), 'data');
    const sockets = dirname(socketOf(home));
    for (const folder of [data, sockets]) await mkdir(folder, { recursive: true, mode: 0o700 });

    const logFile = join(folderOf(home), 'dockerd.log');
    const { execa } = await import('execa');
    const launch = [join(root, 'usr/local/sbin/launch'), root, data, sockets, ...cgroups];
    // The shell opens the log. execa's `file` option would pipe the output through this process, which exits first.
    const child = execa('sh', ['-c', 'exec sh "$@" >"$0" 2>&1', logFile, ...launch], {
      cwd: '/',
      detached: true,
      stdio: 'ignore',
      env: { PATH: '/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin' },
      extendEnv: false,
      reject: false,
    });
    child.unref();

    const look = async () => existsSync(socketOf(home)) && (await answers(tools));
    if (!(await poll(look, (up) => up || child.exitCode !== null, { seconds: scaled(60) }))) {
      await removeRemains(home);
      const tail = (await readFile(logFile, 'utf8')).trim().split('\n').slice(-5).join('\n');
      throw new Problem(`The private engine did not start:\n${tail}`, `Run \`faultdrill doctor\`, and see ${logFile}.`);
    }
    // Nodes that died with an earlier engine would come back half alive.
    const stale = await containers(tools);
    if (stale.length > 0) await engine(tools, ['rm', '--force', '--volumes', ...stale]);
  });
}

/** Ends the engine and all that runs in it. Its mounts and network live in its own namespaces, and go with it. */
export async function stopDaemon(home: Home): Promise<void> {
  if (!existsSync(folderOf(home))) return;
  await locked(folderOf(home), 'stopping the engine', 120, () => removeRemains(home));
}

async function removeRemains(home: Home): Promise<void> {
  await removeCgroups(readRecord<string[]>(cgroupRecord(home)) ?? []);
  await rm(cgroupRecord(home), { force: true });
  await rm(dirname(socketOf(home)), { recursive: true, force: true });
  await rmdir(dirname(dirname(socketOf(home)))).catch(() => {});
}

/** Removes the engine's images and containers from disk. The engine must be stopped. */
export function eraseDaemon(home: Home): Promise<void> {
  return rm(folderOf(home), { recursive: true, force: true });
}
