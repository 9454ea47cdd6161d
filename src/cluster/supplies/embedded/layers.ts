import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from '../../../util/run.ts';

export async function tar(folder: string, file: string): Promise<void> {
  await run('tar', ['--create', '--numeric-owner', '--file', file, '--directory', folder, '.'], { seconds: 600 });
}

/**
 * Inside the node's root, copies programs and their libraries into /layer, then runs `finish` there.
 * ldd runs inside that root, so the libraries are the ones the programs were built for, whatever this machine has.
 * `true` brings in the loader, which a position-independent Go program needs although ldd calls it static.
 */
const collectAudit = `
  finish=$1; shift
  mkdir -p /layer/usr/bin /layer/usr/sbin /layer/usr/lib /layer/usr/lib64 /layer/etc /layer/tmp
  chmod 1777 /layer/tmp
  for folder in bin sbin lib lib64; do ln -s usr/$folder /layer/$folder; done
  programs=$(ls -d $*)
  libraries=$(ldd $programs /usr/bin/true 2>/dev/null | sed -n 's|^\\t[^/]*\\(/[^ ]*\\) (0x.*|\\1|p' | sort -u)
  for file in $programs $libraries; do install -D "$file" "/layer$file"; done
  cd /layer && eval "$finish"
`;

/** Makes a one-layer root of the given programs (shell patterns, as paths inside `root`) and returns its tar file. */
export async function layerOf(root: string, file: string, programs: string[], finish = ':'): Promise<string> {
  await mkdir(join(root, 'layer'));
  await run('chroot', [root, 'sh', '-euc', collectAudit, 'sh', finish, ...programs], { seconds: 300 });
  await tar(join(root, 'layer'), file);
  await run('rm', ['-rf', join(root, 'layer')]);
  return file;
}
