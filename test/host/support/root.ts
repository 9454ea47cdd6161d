import { cpSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { createDebianRoot, installMmdebstrap } from '../../../src/cluster/supplies/embedded/packages.ts';
import { filesFolder } from '../../../src/cluster/supplies/embedded/recipe.ts';
import { cached } from '../../../src/util/cached.ts';
import { digest } from '../../../src/util/digest.ts';
import { onPath } from '../../../src/util/run.ts';

export const here = fileURLToPath(new URL('.', import.meta.url));

/** Caches the fixtures between runs, because they take minutes to build. */
export const fixtures = join(tmpdir(), 'faultdrill-host-fixtures');

/** A digest of the files in this folder whose paths start with one of these names. */
export function digestOf(...names) {
  const all = readdirSync(here, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = all.map((entry) => join(entry.parentPath, entry.name)).sort();
  return digest(
    ...paths.filter((path) => names.some((name) => path.startsWith(here + name))).map((path) => readFileSync(path)),
  );
}

const packages = `docker.io docker-cli podman netavark aardvark-dns docker-registry tinyproxy-bin iptables nftables
  iproute2 mount catatonit git curl procps openssl attr tmux busybox-static libstdc++6 libatomic1`.split(/\s+/);

/** Builds a Debian root filesystem with Docker, Podman, a registry, a proxy, and this machine's Node and npm. */
export async function machineRoot(morePackages = []) {
  const all = [...packages, ...morePackages];
  const folder = await cached(join(fixtures, `root-${digest(all.join(), process.version)}`), async (draft) => {
    const root = join(draft, 'root');
    await installMmdebstrap();
    await createDebianRoot(root, all);
    cpSync(process.execPath, join(root, 'usr/local/bin/node'));
    cpSync(dirname(dirname(realpathSync(onPath('npm')))), join(root, 'usr/local/lib/npm'), { recursive: true });
    await execa`ln -s ../lib/npm/bin/npm-cli.js ${root}/usr/local/bin/npm`;
  });
  const root = join(folder, 'root');
  for (const overlay of [join(filesFolder, 'engine'), join(here, 'machine')])
    cpSync(overlay, root, { recursive: true });
  for (const name of ['docker', 'podman']) cpSync(join(root, 'opt/spy/engine'), join(root, 'opt/spy', name));
  await execa({ cwd: root })`chmod -R 755 usr/local/sbin opt`;
  return root;
}
