import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { findHome } from '../../../src/cluster/home.ts';
import { cgroupFolders } from '../../../src/cluster/supplies/embedded/cgroups.ts';
import { daemonEnv, startDaemon, stopDaemon } from '../../../src/cluster/supplies/embedded/daemon.ts';
import { embeddedBuild, servedFiles } from './registry.ts';
import { fixtures, machineRoot } from './root.ts';
import { copyCheckout, userEnv } from './user.ts';

/** Starts a user's machine in namespaces and cgroups of its own. It has no route out. */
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
  const first = pids.find(
    (pid) => existsSync(`/proc/${pid}`) && readFileSync(`/proc/${pid}/comm`, 'utf8') === 'catatonit\n',
  );
  const enter = [
    ...cgroups.map((cgroup) => `echo 0 >${cgroup}/cgroup.procs`),
    `exec /usr/bin/nsenter --target ${first} --mount --net --pid --cgroup /bin/bash -ec "cd ~/faultdrill; $0"`,
  ].join('\n');
  const usual = {
    ...userEnv(digests),
    HOME: '/root',
    PATH: '/opt/spy:/opt/macos:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin',
  };
  return {
    digests,
    /** Runs commands in the checkout, as the user. A failure is a result. */
    sh: (commands, env = {}) =>
      execa('/bin/sh', ['-ec', enter, commands], {
        env: { ...usual, ...env },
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
