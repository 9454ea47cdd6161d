import { cp, link, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Progress } from '../../../util/progress.ts';
import { run } from '../../../util/run.ts';
import { cniConfig, cniFile, firstPodCidr } from '../../../workload/network/cni.ts';
import { writeImage, writeTar } from '../../images/archive.ts';
import { bundleOf } from '../../images/images.ts';
import type { KubernetesVersion } from '../../versions.ts';
import { architecture } from '../machine.ts';
import { buildLayer, tar } from './layers.ts';
import { bootstrapPackages, createCondaPrefix, createDebianRoot, installMmdebstrap } from './packages.ts';
import { condaPackages, filesFolder, recipe, usesOwnNode } from './recipe.ts';

export function describeBuild(cache: string, version: KubernetesVersion): string {
  return [
    'faultdrill will build a private container engine and its images. This happens once for each Kubernetes version. It installs:',
    `  on this machine, with apt: ${bootstrapPackages.join(', ')}`,
    `  into ${cache} (about 2 GB), from Debian ${recipe.suite}: ${[...new Set([...recipe.engine, ...recipe.node])].join(', ')}`,
    `  into the same folder, from conda-forge: ${condaPackages(version).join(', ')}`,
  ].join('\n');
}

/** Writes to `out`: engine/ (dockerd's root filesystem), bin/, node.tar, and one layer for each pod image. */
export async function build(out: string, version: KubernetesVersion, progress: Progress): Promise<void> {
  const scratch = join(out, 'scratch');
  const root = join(scratch, 'node');
  await mkdir(scratch);
  await progress.step('Installing mmdebstrap', installMmdebstrap);
  await progress.step('Fetching Debian and conda-forge packages', async () => {
    // Wait for all three before reporting a failure, because the caller then removes the folder.
    const results = await Promise.allSettled([
      createDebianRoot(join(out, 'engine'), recipe.engine),
      createDebianRoot(root, recipe.node),
      createCondaPrefix(join(scratch, 'conda'), scratch, condaPackages(version)),
    ]);
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  });
  await progress.step('Building images', async () => {
    await mkdir(join(out, 'bin'));
    for (const tool of ['kind', 'kubectl', 'docker']) {
      await cp(join(scratch, 'conda/bin', tool), join(out, 'bin', tool), { dereference: true });
    }
    await copyFiles('engine', join(out, 'engine'));
    await rename(join(scratch, 'conda'), join(root, 'nodejs'));
    if (usesOwnNode) await cp(process.execPath, join(root, 'nodejs/bin/node'));
    await buildPodLayers(root, out);
    await buildTerminalLayer(out);
    const kubeadm = join(root, 'nodejs/bin/kubeadm');
    const names = (await run(kubeadm, ['config', 'images', 'list', `--kubernetes-version=${version.packaged}`])).split(
      '\n',
    );
    await buildControlPlaneImages(root, scratch, names);
    await buildPodNetwork(root, out, scratch);
    await finishNode(root, version, names);
    await tar(root, join(out, 'node.tar'));
    await rm(scratch, { recursive: true });
  });
}

async function copyFiles(part: string, root: string): Promise<void> {
  await cp(join(filesFolder, part), root, { recursive: true });
  await run('chmod', ['-R', '755', join(root, 'usr/local/sbin')]);
}

async function buildPodLayers(root: string, out: string): Promise<void> {
  await buildLayer(root, join(out, 'app.tar'), ['/nodejs/bin/node']);
  await buildLayer(root, join(out, 'ingress.tar'), ['/nodejs/bin/traefik'], 'mv nodejs/bin/traefik usr/bin');
  const tools = ['bash', 'busybox', 'curl', 'ss', 'ip', 'dig', 'nslookup', 'jq'].map((name) => `/usr/bin/${name}`);
  const applets = 'for name in $(busybox --list); do [ -e usr/bin/$name ] || ln -s busybox usr/bin/$name; done';
  await buildLayer(root, join(out, 'toolbox.tar'), tools, `${applets}; cp /etc/passwd /etc/group etc`);
}

/** The programs that a terminal adds to the toolbox. They come from the engine's root, so that nodes get no git. */
async function buildTerminalLayer(out: string): Promise<void> {
  const root = join(out, 'engine');
  await link(join(out, 'bin/kubectl'), join(root, 'usr/bin/kubectl'));
  const tools = ['git', 'nano', 'less', 'socat', 'script', 'kubectl'].map((name) => `/usr/bin/${name}`);
  // Without a UTF-8 locale, bash takes the bytes of a letter such as ż for key combinations.
  const locale = 'cp --archive /usr/lib/locale usr/lib';
  await buildLayer(root, join(out, 'terminal.tar'), [...tools, '/usr/share/terminfo/x/xterm*'], locale);
}

/** Builds the images under the names that kubeadm expects. The node imports them when it boots. */
async function buildControlPlaneImages(root: string, scratch: string, names: string[]): Promise<void> {
  const iptables = ['/usr/sbin/xtables-nft-multi', '/usr/sbin/nft', '/usr/lib/*/xtables/*.so'];
  const iptablesLinks =
    'for v in ip ip6; do for n in "" -save -restore; do ln -s xtables-nft-multi usr/sbin/"$v"tables$n; done; done';
  await mkdir(join(root, 'kind/images'), { recursive: true });
  for (const listedName of names) {
    const part = listedName.replace(/^.*\/|:.*$/g, '');
    const program = { etcd: '/usr/bin/etcd', pause: '/usr/bin/catatonit' }[part] ?? `/nodejs/bin/${part}`;
    const proxy = part === 'kube-proxy';
    const install = `install -d usr/local/bin; mv .${program} usr/local/bin/${part}; ${proxy ? iptablesLinks : ''}`;
    const layer = await buildLayer(root, join(scratch, `${part}.tar`), [program, ...(proxy ? iptables : [])], install);
    const name = part === 'etcd' ? listedName.replace(/:.*/, `:${recipe.etcdTag}`) : listedName;
    const Entrypoint = [`/usr/local/bin/${part}`, ...(part === 'pause' ? ['-P'] : [])];
    await writeImage(join(root, 'kind/images', `${part}.tar`), {
      name,
      architecture,
      layers: [layer],
      config: { Entrypoint },
    });
  }
}

/** The image of the DaemonSet in default-cni.yaml. It shares its Node.js layer with the sample program's image. */
async function buildPodNetwork(root: string, out: string, scratch: string): Promise<void> {
  const layers = [
    join(out, 'app.tar'),
    await buildLayer(root, join(scratch, 'nft.tar'), ['/usr/sbin/nft', '/usr/bin/ip', '/etc/protocols']),
    await writeTar(join(scratch, 'network.tar'), [{ name: 'main.mjs', file: bundleOf('network') }]),
  ];
  const config = { Entrypoint: ['/nodejs/bin/node', '--max-semi-space-size=1', '/main.mjs'] };
  await writeImage(join(root, 'kind/images/pod-network.tar'), {
    name: 'localhost/pod-network:1',
    architecture,
    layers,
    config,
  });
  await mkdir(dirname(join(root, cniFile)), { recursive: true });
  await writeFile(join(root, cniFile), cniConfig(firstPodCidr));
}

async function finishNode(root: string, version: KubernetesVersion, images: string[]): Promise<void> {
  for (const tool of ['kubelet', 'kubeadm', 'kubectl']) {
    await link(join(root, 'nodejs/bin', tool), join(root, 'usr/bin', tool));
  }
  await rm(join(root, 'nodejs'), { recursive: true });
  await copyFiles('node', root);
  await writeFile(join(root, 'kind/version'), `v${version.packaged}`);
  const config = join(root, 'etc/containerd/config.toml');
  const pause = images.find((name) => name.includes('/pause:')) ?? '';
  await writeFile(config, (await readFile(config, 'utf8')).replace('PAUSE_IMAGE', pause));
  const units = `
    systemctl disable etcd nftables cni-dhcp.service cni-dhcp.socket
    systemctl mask systemd-binfmt systemd-sysctl systemd-modules-load getty.target console-getty timers.target
    systemctl enable containerd kubelet import-images
    rm /usr/bin/etcd`;
  await run('chroot', [root, 'sh', '-ec', units]);
}
