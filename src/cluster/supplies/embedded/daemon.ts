import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, rmdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { scaled } from '../../../util/deadline.ts';
import { locked } from '../../../util/lock.ts';
import { poll } from '../../../util/poll.ts';
import { Problem } from '../../../util/problem.ts';
import { readRecord, writeRecord } from '../../../util/stored.ts';
import { containers, type Engine, engine } from '../../engine.ts';
import type { Home } from '../../home.ts';
import { cgroupFolders, createCgroups, removeCgroups } from './cgroups.ts';

const engineFolder = (home: Home): string => join(home.state, 'engine');
// The socket is not in the state folder, because a socket's path is limited to 108 bytes.
const socketPath = (home: Home): string => `/run/faultdrill/${home.id}/docker.sock`;

const cgroupName = (home: Home): string => `faultdrill-${home.id}`;
/** The copy beside the socket is still there when the home has been moved or emptied. */
const cgroupRecords = (home: Home): string[] =>
  [engineFolder(home), dirname(socketPath(home))].map((folder) => join(folder, 'cgroups.json'));

export function daemonEnv(home: Home): Record<string, string> {
  // The user's own contexts, certificates and proxy settings are for their engine, not this one.
  const unset = { DOCKER_CONTEXT: '', DOCKER_TLS_VERIFY: '', DOCKER_CERT_PATH: '', DOCKER_API_VERSION: '' };
  return { ...unset, DOCKER_HOST: `unix://${socketPath(home)}`, DOCKER_CONFIG: join(engineFolder(home), 'client') };
}

const responds = (tools: Engine): Promise<boolean> =>
  engine(tools, ['version'], { seconds: 20 }).then(Boolean, () => false);

/** Starts this home's dockerd in the root filesystem `root`, unless it is running. It outlives this process. */
export function startDaemon(home: Home, root: string, tools: Engine): Promise<void> {
  return locked(engineFolder(home), 'starting the engine', 120, async () => {
    if (await responds(tools)) return;
    await killAndCleanUp(home);
    const cgroups = cgroupFolders(cgroupName(home));
    for (const file of cgroupRecords(home)) await writeRecord(file, cgroups);
    await createCgroups(cgroups);
    const data = join(engineFolder(home), 'data');
    const sockets = dirname(socketPath(home));
    for (const folder of [data, sockets]) await mkdir(folder, { recursive: true, mode: 0o700 });

    const logFile = join(engineFolder(home), 'dockerd.log');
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

    const isUp = async () => existsSync(socketPath(home)) && (await responds(tools));
    if (!(await poll(isUp, (up) => up || child.exitCode !== null, { seconds: scaled(180), everyMs: 100 }))) {
      await killAndCleanUp(home);
      const tail = (await readFile(logFile, 'utf8')).trim().split('\n').slice(-5).join('\n');
      throw new Problem(
        `The embedded engine did not start:\n${tail}`,
        `Run \`faultdrill doctor\`, and see ${logFile}.`,
      );
    }
    // Remove the nodes of an earlier engine process, because they would restart in a broken state.
    const stale = await containers(tools);
    if (stale.length > 0) await engine(tools, ['rm', '--force', '--volumes', ...stale]);
  });
}

/** Stops the engine and its containers. Its mounts and network are in its own namespaces, so they disappear too. */
export async function stopDaemon(home: Home): Promise<void> {
  if (existsSync(engineFolder(home)))
    await locked(engineFolder(home), 'stopping the engine', 120, () => killAndCleanUp(home));
  else if (existsSync(dirname(socketPath(home)))) await killAndCleanUp(home);
}

async function killAndCleanUp(home: Home): Promise<void> {
  const recorded = cgroupRecords(home).flatMap((file) => readRecord<string[]>(file) ?? []);
  // A copy of a home has the records of the original, whose engine is not its own.
  const own = recorded.filter((folder) => basename(folder) === cgroupName(home));
  await removeCgroups([...new Set([...own, ...cgroupFolders(cgroupName(home))])]);
  for (const file of cgroupRecords(home)) await rm(file, { force: true });
  await rm(dirname(socketPath(home)), { recursive: true, force: true });
  await rmdir(dirname(dirname(socketPath(home)))).catch(() => {});
}

/** Removes the engine's images and containers from disk. The engine must be stopped. */
export function removeDaemonData(home: Home): Promise<void> {
  return rm(engineFolder(home), { recursive: true, force: true });
}
