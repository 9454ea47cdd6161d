import { existsSync } from 'node:fs';
import { onPath, run } from '../../../util/run.ts';
import type { Home } from '../../home.ts';
import { kubernetesVersions, versionOf } from '../../versions.ts';
import { diskFindings, diskOf, sharedFindings } from '../machine.ts';
import { blocker, type Finding, ok } from '../supply.ts';
import { condaClient } from './packages.ts';
import { builtFolder } from './recipe.ts';

const useHost = 'install Docker or Podman and use the host supply.';

export async function examine(home: Home, kubernetes?: string): Promise<Finding[]> {
  if (process.platform !== 'linux') return [blocker('The embedded supply runs only on Linux.', `Instead, ${useHost}`)];
  const version = versionOf(kubernetes);
  if (!version.packaged) {
    const packaged = kubernetesVersions.filter((row) => row.packaged).map(({ minor }) => minor);
    return [
      blocker(`conda-forge has no Kubernetes ${version.minor}.`, `Choose ${packaged.join(' or ')}, or ${useHost}`),
    ];
  }
  const built = existsSync(builtFolder(home, version));
  const missing = ['unshare', 'setpriv', 'chroot', 'tar', 'mount', 'findmnt'].filter((name) => !onPath(name));
  return [
    ...(await privilegeFindings()),
    ...(missing.length > 0
      ? [blocker(`Not on PATH: ${missing.join(', ')}.`, 'Install util-linux, coreutils, mount and tar.')]
      : []),
    ...(built ? [ok('The engine and images are built.')] : packageManagerFindings()),
    ...(built ? [] : diskFindings(await diskOf(home.cache), 5)),
    ...diskFindings(await diskOf(home.state), 3),
    ...sharedFindings(),
  ];
}

async function privilegeFindings(): Promise<Finding[]> {
  if (process.getuid?.() !== 0) return [blocker('The embedded supply needs root.', `Run as root, or ${useHost}`)];
  if (!onPath('unshare')) return [];
  const unshared = run('unshare', ['--net', '--mount', '--cgroup', '--pid', '--fork', '/bin/sh', '-c', ':']);
  const writable = run('/bin/sh', ['-c', 'test -w /sys/fs/cgroup']);
  const privileged = `If this is a container, start it with --privileged. Otherwise ${useHost}`;
  return Promise.all([
    unshared.then(
      () => ok('The root user can create Linux namespaces.'),
      () => blocker('The root user cannot create Linux namespaces here.', privileged),
    ),
    writable.then(
      () => ok('Cgroups are writable.'),
      () => blocker('/sys/fs/cgroup is missing or read-only.', privileged),
    ),
  ]);
}

function packageManagerFindings(): Finding[] {
  const conda = condaClient();
  return [
    onPath('apt-get')
      ? ok('apt can fetch Debian packages.')
      : blocker('apt-get is not on PATH.', `Use Debian or Ubuntu, or ${useHost}`),
    conda
      ? ok(`${conda} can fetch conda-forge packages.`)
      : blocker('None of micromamba, mamba and conda is on PATH.', 'Install one of them; micromamba is the smallest.'),
  ];
}
