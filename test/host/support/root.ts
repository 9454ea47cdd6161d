import { cpSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { debianRoot, installBootstrapper } from '../../../src/cluster/supplies/embedded/packages.ts';
import { files } from '../../../src/cluster/supplies/embedded/recipe.ts';
import { cached } from '../../../src/util/cached.ts';
import { digest } from '../../../src/util/digest.ts';
import { onPath } from '../../../src/util/run.ts';

export const here = fileURLToPath(new URL('.', import.meta.url));

/** What takes minutes to build is kept here from run to run. */
export const fixtures = join(tmpdir(), 'faultdrill-host-fixtures');

/** Changes whenever one of these files, or a file in one of these folders, does. */
export function digestOf(...names) {
  const all = readdirSync(here, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = all.map((entry) => join(entry.parentPath, entry.name)).sort();
  return digest(
    ...paths.filter((path) => names.some((name) => path.startsWith(here + name))).map((path) => readFileSync(path)),
  );
}

const packages = `docker.io docker-cli podman netavark aardvark-dns docker-registry tinyproxy-bin iptables nftables
  iproute2 mount catatonit git curl procps openssl attr tmux busybox-static libstdc++6 libatomic1`.split(/\s+/);

/** The root of a Debian machine with Docker, Podman, a registry, a proxy, and this Node and npm. */
export async function machineRoot(morePackages = []) {
  const all = [...packages, ...morePackages];
  const folder = await cached(join(fixtures, `root-${digest(all.join(), process.version)}`), async (draft) => {
    const root = join(draft, 'root');
    await installBootstrapper();
    await debianRoot(root, all);
    cpSync(process.execPath, join(root, 'usr/local/bin/node'));
    cpSync(dirname(dirname(realpathSync(onPath('npm')))), join(root, 'usr/local/lib/npm'), { recursive: true });
    await execa`ln -s ../lib/npm/bin/npm-cli.js ${root}/usr/local/bin/npm`;
  });
  const root = join(folder, 'root');
  for (const overlay of [join(files, 'engine'), join(here, 'machine')]) cpSync(overlay, root, { recursive: true });
  for (const name of ['docker', 'podman']) cpSync(join(root, 'opt/spy/engine'), join(root, 'opt/spy', name));
  await execa({ cwd: root })`chmod -R 755 usr/local/sbin opt`;
  return root;
}
