import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { link, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { architecture } from '../machine.ts';
import { run } from '../run.ts';

export interface ImageConfig {
  Entrypoint?: string[];
  Cmd?: string[];
}

export async function tar(folder: string, file: string): Promise<string> {
  await run('tar', ['--create', '--numeric-owner', '--file', file, '--directory', folder, '.'], { seconds: 600 });
  return file;
}

/** Writes an image in the format of `docker save`, from tar files on the same file system. No engine is needed. */
export async function writeImage(file: string, name: string, layers: string[], config: ImageConfig): Promise<void> {
  const folder = await mkdtemp(`${file}-`);
  const hashes = await Promise.all(layers.map(sha256));
  await Promise.all(layers.map((layer, index) => link(layer, join(folder, `${hashes[index]}.tar`))));
  const image = {
    architecture,
    os: 'linux',
    config: { Env: ['PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin'], ...config },
    rootfs: { type: 'layers', diff_ids: hashes.map((hash) => `sha256:${hash}`) },
  };
  const manifest = [{ Config: 'config.json', RepoTags: [name], Layers: hashes.map((hash) => `${hash}.tar`) }];
  await writeFile(join(folder, 'config.json'), JSON.stringify(image));
  await writeFile(join(folder, 'manifest.json'), JSON.stringify(manifest));
  await tar(folder, file);
  await rm(folder, { recursive: true });
}

async function sha256(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}
