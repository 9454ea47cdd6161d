import { cp, link, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Progress } from '../../kit/progress.ts';
import { run } from '../run.ts';
import { tar, writeImage } from './archive.ts';
import { layerOf } from './layers.ts';
import { bootstrapPackages, condaPrefix, debianRoot, installBootstrapper } from './packages.ts';
import { files, kubernetesVersion, recipe, usesOwnNode } from './recipe.ts';

export function plan(cache: string): string {
  return [
    'faultdrill will build a private container engine and its images. This happens once. It installs:',
    `  on this machine, with apt: ${bootstrapPackages.join(', ')}`,
    `  into ${cache} (about 2 GB), from Debian ${recipe.suite}: ${[...new Set([...recipe.engine, ...recipe.node])].join(', ')}`,
    `  into the same folder, from conda-forge: ${recipe.conda.join(', ')}`,
  ].join('\n');
}

/** Fills `out` with engine/ (a root for dockerd), bin/, node.tar, and one layer for each image that pods use. */
export async function build(out: string, progress: Progress): Promise<void> {
  const scratch = join(out, 'scratch');
  const root = join(scratch, 'node');
  await mkdir(scratch);
  await progress.step('Installing mmdebstrap', installBootstrapper);
  await progress.step('Fetching Debian and conda-forge packages', async () => {
    // All must have ended before a failure is reported, because the caller then removes the folder.
    const results = await Promise.allSettled([
      debianRoot(join(out, 'engine'), recipe.engine),
      debianRoot(root, recipe.node),
      condaPrefix(join(scratch, 'conda'), scratch),
    ]);
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  });
  await progress.step('Building images', async () => {
    await mkdir(join(out, 'bin'));
    for (const tool of ['kind', 'kubectl', 'docker']) {
      await cp(join(scratch, 'conda/bin', tool), join(out, 'bin', tool), { dereference: true });
    }
    await overlay('engine', join(out, 'engine'));
    await rename(join(scratch, 'conda'), join(root, 'nodejs'));
    if (usesOwnNode) await cp(process.execPath, join(root, 'nodejs/bin/node'));
    await podLayers(root, out);
    await terminalLayer(out);
    await controlPlaneImages(root, scratch);
    await finishNode(root);
    await tar(root, join(out, 'node.tar'));
    await rm(scratch, { recursive: true });
  });
}

async function overlay(part: string, root: string): Promise<void> {
  await cp(join(files, part), root, { recursive: true });
  await run('chmod', ['-R', '755', join(root, 'usr/local/sbin')]);
}

async function podLayers(root: string, out: string): Promise<void> {
  await layerOf(root, join(out, 'app.tar'), ['/nodejs/bin/node']);
  await layerOf(root, join(out, 'ingress.tar'), ['/nodejs/bin/traefik'], 'mv nodejs/bin/traefik usr/bin');
  const tools = ['bash', 'busybox', 'curl', 'ss', 'ip', 'dig', 'nslookup', 'jq'].map((name) => `/usr/bin/${name}`);
  const applets = 'for name in $(busybox --list); do [ -e usr/bin/$name ] || ln -s busybox usr/bin/$name; done';
  await layerOf(root, join(out, 'toolbox.tar'), tools, `${applets}; cp /etc/passwd /etc/group etc`);
}

/** What a terminal has beyond the toolbox. It comes from the engine's root, to keep git out of every node. */
async function terminalLayer(out: string): Promise<void> {
  const root = join(out, 'engine');
  await link(join(out, 'bin/kubectl'), join(root, 'usr/bin/kubectl'));
  const tools = ['git', 'nano', 'less', 'socat', 'script', 'kubectl'].map((name) => `/usr/bin/${name}`);
  await layerOf(root, join(out, 'terminal.tar'), [...tools, '/usr/share/terminfo/x/xterm*']);
}

/** Images under the names that kubeadm asks for, which the node imports as it boots. */
async function controlPlaneImages(root: string, scratch: string): Promise<void> {
  const listed = await run(join(root, 'nodejs/bin/kubeadm'), [
    ...['config', 'images', 'list', '--kubernetes-version', kubernetesVersion],
  ]);
  const iptables = ['/usr/sbin/xtables-nft-multi', '/usr/sbin/nft', '/usr/lib/*/xtables/*.so'];
  const iptablesLinks =
    'for v in ip ip6; do for n in "" -save -restore; do ln -s xtables-nft-multi usr/sbin/"$v"tables$n; done; done';
  await mkdir(join(root, 'kind/images'), { recursive: true });
  for (const listedName of listed.split('\n')) {
    const part = listedName.replace(/^.*\/|:.*$/g, '');
    const program = { etcd: '/usr/bin/etcd', pause: '/usr/bin/catatonit' }[part] ?? `/nodejs/bin/${part}`;
    const proxy = part === 'kube-proxy';
    const install = `install -d usr/local/bin; mv .${program} usr/local/bin/${part}; ${proxy ? iptablesLinks : ''}`;
    const layer = await layerOf(root, join(scratch, `${part}.tar`), [program, ...(proxy ? iptables : [])], install);
    const name = part === 'etcd' ? listedName.replace(/:.*/, `:${recipe.etcdTag}`) : listedName;
    const Entrypoint = [`/usr/local/bin/${part}`, ...(part === 'pause' ? ['-P'] : [])];
    await writeImage(join(root, 'kind/images', `${part}.tar`), name, [layer], { Entrypoint });
  }
}

async function finishNode(root: string): Promise<void> {
  for (const tool of ['kubelet', 'kubeadm', 'kubectl']) {
    await link(join(root, 'nodejs/bin', tool), join(root, 'usr/bin', tool));
  }
  await rm(join(root, 'nodejs'), { recursive: true });
  await overlay('node', root);
  await writeFile(join(root, 'kind/version'), `v${kubernetesVersion}`);
  const units = `
    systemctl disable etcd nftables cni-dhcp.service cni-dhcp.socket
    systemctl mask systemd-binfmt systemd-sysctl systemd-modules-load getty.target console-getty timers.target
    systemctl enable containerd kubelet import-images
    rm /usr/bin/etcd`;
  await run('chroot', [root, 'sh', '-ec', units]);
}
