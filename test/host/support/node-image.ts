import { cpSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { writeImage } from '../../../src/cluster/images/archive.ts';
import { tar } from '../../../src/cluster/supplies/embedded/layers.ts';
import { architecture } from '../../../src/cluster/supplies/machine.ts';
import { here } from './root.ts';

export const nodeConfig = {
  Entrypoint: ['/usr/local/bin/entrypoint'],
  Env: ['container=docker'],
  StopSignal: 'SIGRTMIN+3',
};

/** Builds the layer of an imitation of kindest/node from the embedded supply's node image. See build-node.sh. */
export async function nodeLayer(built, busybox, folder) {
  const root = join(folder, 'node');
  mkdirSync(root);
  await execa`tar -xf ${built}/node.tar -C ${root}`;
  const version = readFileSync(join(root, 'kind/version'), 'utf8');
  const names = await execa({
    lines: true,
  })`${root}/usr/bin/kubeadm config images list --kubernetes-version ${version}`;
  const nameOf = (part) => names.stdout.find((name) => name.includes(`/${part}:`));
  for (const part of ['etcd', 'coredns'])
    await wrap(join(root, `kind/images/${part}.tar`), part, nameOf(part), busybox, folder);

  cpSync(here, join(root, 'files'), { recursive: true });
  const inRoot = 'mount --rbind /dev "$0/dev"; exec chroot "$0" sh /files/build-node.sh /files "$1"';
  await execa`unshare --net --mount --pid --fork --kill-child sh -ec ${inRoot} ${root} ${nameOf('etcd')}`;
  await tar(root, join(folder, 'node.tar'));
  rmSync(root, { recursive: true });
  return join(folder, 'node.tar');
}

/** Rebuilds the image under this name, with a wrapper script from control-plane/ as its entrypoint. */
async function wrap(archive, part, name, busybox, folder) {
  const root = join(folder, part);
  mkdirSync(join(root, 'real'), { recursive: true });
  const script = `tar -xOf "$0" --wildcards '*.tar' | tar -x; mv usr/local/bin/$1 real; install "$2" usr/local/bin; cp "$3" .`;
  await execa({ cwd: root })`sh -ec ${script} ${archive} ${part} ${join(here, 'control-plane', part)} ${busybox}`;
  await tar(root, `${root}.tar`);
  const config = { Entrypoint: [`/usr/local/bin/${part}`] };
  await writeImage(archive, { name, architecture, layers: [`${root}.tar`], config });
}
