// The real programs and Helm. They are built apart from the engine and the node, when a drill first needs them.
import { cp, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Program } from '../../../api/params.ts';
import { cached } from '../../../util/cached.ts';
import { digest } from '../../../util/digest.ts';
import type { Progress } from '../../../util/progress.ts';
import type { Home } from '../../home.ts';
import { defaultPath, type ImageConfig } from '../../images/archive.ts';
import { helmRelease } from '../../versions.ts';
import { buildLayer } from './layers.ts';
import { createCondaPrefix, createDebianRoot, installMmdebstrap } from './packages.ts';
import { recipe } from './recipe.ts';

const packages = 'nginx postgresql-17 redis-server docker-registry curl openssl tzdata'.split(' ');

interface Layer {
  /** Shell patterns for the programs. Their libraries are found and added. */
  files: string[];
  finish?: string;
}

/** The commands that the official images have too, so that a hint that works here also works there. */
const shell: Layer = {
  files: [
    "$(dpkg -L coreutils | grep '^/usr/bin/')",
    ...'bash dash grep sed find xargs mawk tar gzip diff flock getent hostname locale'
      .split(' ')
      .map((name) => `/usr/bin/${name}`),
  ],
  finish: `
    ln -s dash usr/bin/sh; ln -s mawk usr/bin/awk
    printf '%s\\n' root:x:0:0::/root:/bin/bash nginx:x:101:101::/tmp:/bin/sh postgres:x:999:999::/var/lib/postgresql:/bin/bash node:x:1000:1000::/tmp:/bin/bash >etc/passwd
    printf '%s\\n' root:x:0: nginx:x:101: postgres:x:999: node:x:1000: >etc/group`,
};

const postgresBin = '/usr/lib/postgresql/17/bin';

/** Each image is the shell and its own layer. Paths, users and stop signals are those of the official images. */
export const programImages: Record<Program, Layer & { config: ImageConfig }> = {
  api: { files: ['/usr/bin/true'], finish: 'mkdir -p usr/local/bin; ln -s /nodejs/bin/node usr/local/bin', config: {} },
  nginx: {
    files: ['/usr/sbin/nginx', '/usr/bin/curl', '/usr/bin/openssl'],
    finish: 'mkdir -p etc/nginx var/lib/nginx var/log/nginx run; cp /etc/nginx/mime.types etc/nginx',
    config: { Cmd: ['nginx', '-g', 'daemon off;'], StopSignal: 'SIGQUIT' },
  },
  postgres: {
    files: [`${postgresBin}/*`, '$(ls /usr/lib/postgresql/17/lib/*.so | grep -v llvmjit)'],
    finish: `
      cp -aL --parents /usr/share/postgresql/17 /usr/share/zoneinfo/UTC /usr/share/zoneinfo/Etc .
      install -d -o 999 -g 999 -m 1777 var/lib/postgresql var/run/postgresql`,
    config: { Cmd: ['postgres'], Env: [`${defaultPath}:${postgresBin}`], StopSignal: 'SIGINT' },
  },
  redis: {
    files: ['/usr/bin/redis-server', '/usr/bin/redis-cli'],
    finish: 'install -d -o 999 -g 999 data',
    config: { Cmd: ['redis-server'] },
  },
  registry: { files: ['/usr/bin/docker-registry'], finish: 'mv usr/bin/docker-registry usr/bin/registry', config: {} },
};

export const programsId = digest(JSON.stringify([recipe.suite, packages, shell, programImages]));

/** Returns a folder that has shell.tar, and a layer for each program. */
export function buildPrograms(home: Home, progress: Progress): Promise<string> {
  return cached(join(home.cache, 'embedded', `programs-${programsId}`), async (out) => {
    await progress.consent(
      `This drill runs real programs. faultdrill will build their images once, in ${home.cache} (about 0.5 GB), from Debian ${recipe.suite}: ${packages.join(', ')}`,
    );
    await progress.step('Building the images of the real programs', async () => {
      const root = join(out, 'root');
      await installMmdebstrap();
      await createDebianRoot(root, packages);
      for (const [name, { files, finish }] of Object.entries({ shell, ...programImages }))
        await buildLayer(root, join(out, `${name}.tar`), files, finish);
      await rm(root, { recursive: true });
    });
  });
}

/** Returns the path of conda-forge's Helm. */
export async function fetchHelm(home: Home, progress: Progress): Promise<string> {
  const folder = await cached(join(home.cache, 'embedded', `helm-${helmRelease}`), (out) =>
    progress.step(`Fetching helm ${helmRelease}`, async () => {
      const scratch = join(out, 'scratch');
      await mkdir(scratch);
      await createCondaPrefix(join(scratch, 'conda'), scratch, [`kubernetes-helm=${helmRelease}`]);
      await cp(join(scratch, 'conda/bin/helm'), join(out, 'helm'), { dereference: true });
      await rm(scratch, { recursive: true });
    }),
  );
  return join(folder, 'helm');
}
