import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { findHome } from '../../../src/cluster/home.ts';
import { cgroupFolders } from '../../../src/cluster/supplies/embedded/cgroups.ts';
import { daemonEnv, startDaemon, stopDaemon } from '../../../src/cluster/supplies/embedded/daemon.ts';
import { embeddedBuild, servedFiles } from './registry.ts';
import { fixtures, machineRoot } from './root.ts';
import { copyCheckout, userEnv } from './user.ts';

/** Starts a simulated user's machine in its own namespaces and cgroups. It has no route to the outside. */
export async function startMachine() {
  const [root, built] = await Promise.all([machineRoot(), embeddedBuild()]);
  const { folder, digests } = await servedFiles(root);
  const home = findHome({ FAULTDRILL_HOME: mkdtempSync(join(fixtures, 'run-')) });
  const data = join(home.state, 'engine/data');
  await copyCheckout(join(data, 'root/faultdrill'));
  await execa`cp -al ${folder} ${data}/srv`;
  await startDaemon(home, root, { engine: join(built, 'bin/docker'), env: daemonEnv(home) });

  const cgroups = cgroupFolders(`faultdrill-${home.id}`).map((top) =>
    existsSync(`${top}/engine`) ? `${top}/engine` : top,
  );
  const pids = readFileSync(join(cgroups[0], 'cgroup.procs'), 'utf8').trim().split('\n');
  const initPid = pids.find(
    (pid) => existsSync(`/proc/${pid}`) && readFileSync(`/proc/${pid}/comm`, 'utf8') === 'catatonit\n',
  );
  const enter = [
    ...cgroups.map((cgroup) => `echo 0 >${cgroup}/cgroup.procs`),
    `exec /usr/bin/nsenter --target ${initPid} --mount --net --pid --cgroup /bin/bash -ec "cd ~/faultdrill; $0"`,
  ].join('\n');
  const defaults = {
    ...userEnv(digests),
    HOME: '/root',
    PATH: '/opt/spy:/opt/macos:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin',
  };
  return {
    digests,
    /** Runs commands in the checkout, as the user. Returns the result even if they fail. */
    sh: (commands, env = {}) =>
      execa('/bin/sh', ['-ec', enter, commands], {
        env: { ...defaults, ...env },
        extendEnv: false,
        stdin: 'ignore',
        all: true,
        reject: false,
      }),
    async stop() {
      await stopDaemon(home);
      rmSync(home.state, { recursive: true });
    },
  };
}
