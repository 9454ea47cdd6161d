import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from '../../../util/run.ts';

export async function tar(folder: string, file: string): Promise<void> {
  await run('tar', ['--create', '--numeric-owner', '--file', file, '--directory', folder, '.'], { seconds: 600 });
}

/**
 * Copies programs and their libraries into /layer, then runs `finish` there. It runs in a chroot, so ldd finds the
 * libraries that the programs were built for, and not those of this machine.
 * /usr/bin/true adds the dynamic loader. A position-independent Go program needs it, although ldd reports "static".
 */
const copyProgramsScript = `
  finish=$1; shift
  mkdir -p /layer/usr/bin /layer/usr/sbin /layer/usr/lib /layer/usr/lib64 /layer/etc /layer/tmp
  chmod 1777 /layer/tmp
  for folder in bin sbin lib lib64; do ln -s usr/$folder /layer/$folder; done
  programs=$(eval "ls -d $*")
  libraries=$(ldd $programs /usr/bin/true 2>/dev/null | sed -n 's|^\\t[^/]*\\(/[^ ]*\\) (0x.*|\\1|p' | sort -u)
  for file in $programs $libraries; do install -D "$file" "/layer$file"; done
  cd /layer && eval "$finish"
`;

/** Builds an image layer with the given programs (shell patterns for paths in `root`), and returns its tar file. */
export async function buildLayer(root: string, file: string, programs: string[], finish = ':'): Promise<string> {
  await mkdir(join(root, 'layer'));
  await run('chroot', [root, 'sh', '-euc', copyProgramsScript, 'sh', finish, ...programs], { seconds: 300 });
  await tar(join(root, 'layer'), file);
  await run('rm', ['-rf', join(root, 'layer')]);
  return file;
}
