import { join } from 'node:path';
import { onPath, run } from '../../../util/run.ts';
import { recipe } from './recipe.ts';

const download = { seconds: 1200, next: 'Check that this machine can reach its package mirrors, then try again.' };

export const condaClient = (): string | undefined => ['micromamba', 'mamba', 'conda'].map(onPath).find(Boolean);

export const bootstrapPackages = ['mmdebstrap', 'debian-archive-keyring'];

/** Updates the keyring even if mmdebstrap is installed, because an old keyring cannot verify a newer release. */
export async function installMmdebstrap(): Promise<void> {
  const options = { ...download, env: { DEBIAN_FRONTEND: 'noninteractive' } };
  // One unreachable source fails the whole update, but the install may still work.
  await run('apt-get', ['update', '-qq'], options).catch(() => {});
  const flags = ['-y', '-qq', '--no-install-recommends', '-o', 'DPkg::Lock::Timeout=120'];
  await run('apt-get', ['install', ...flags, ...bootstrapPackages], options);
}

export async function createDebianRoot(folder: string, packages: string[]): Promise<void> {
  const slim = ['/usr/share/doc/*', '/usr/share/man/*', '/usr/share/locale/*'].map((path) => `path-exclude=${path}`);
  const mmdebstrap = [
    ...['mmdebstrap', '--mode=root', '--variant=essential', `--include=${packages.join(',')}`],
    ...['force-unsafe-io', ...slim].map((option) => `--dpkgopt=${option}`),
    ...[recipe.suite, folder],
  ];
  // mmdebstrap gets its own namespaces, so its mounts and child processes disappear even if it is killed.
  const isolated = ['--pdeathsig', 'KILL', 'unshare', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
  await run('setpriv', [...isolated, ...mmdebstrap], download);
}

export async function createCondaPrefix(prefix: string, scratch: string, packages: string[]): Promise<void> {
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  const env = { CONDA_PKGS_DIRS: join(scratch, 'pkgs'), MAMBA_ROOT_PREFIX: join(scratch, 'mamba') };
  await run(condaClient() ?? 'micromamba', [...args, ...packages], { ...download, env });
}
