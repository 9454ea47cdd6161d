import { existsSync, readFileSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cached } from '../../util/cached.ts';
import { digest } from '../../util/digest.ts';
import { workloadEnv } from '../../workload/mount.ts';
import type { Home } from '../home.ts';
import { wantsPlain } from '../plain.ts';
import type { Image, ImageRole } from '../tools.ts';
import { writeTar } from './archive.ts';

/** The build writes the workload to dist/workload.mjs, whether this module runs from src/ or from dist/src/. */
export const workloadFile = fileURLToPath(new URL('dist/workload.mjs', import.meta.resolve('faultdrill/package.json')));

/** The repository of node images that have the preloaded images already unpacked. */
export const warmRepository = 'localhost/faultdrill-warm-node';

/** The tag changes with the content. The registry is `localhost`, so a missing image is never pulled from outside. */
export function imageName(role: ImageRole | 'terminal', source: string): string {
  return `localhost/${role}:${digest(source, ...(role === 'app' ? [readFileSync(workloadFile), ...workloadEnv] : [''])).slice(0, 7)}`;
}

/** The name as containerd stores it: with its registry, and with either a digest or a tag. */
export function fullName(name: string): string {
  const [tagged = '', imageDigest] = name.split('@');
  const [, repository = tagged, tag = 'latest'] = /^(.*):([^/]+)$/.exec(tagged) ?? [];
  const [, registry = 'docker.io', path = repository] = /^(localhost|[^/]*[.:][^/]*)\/(.*)$/.exec(repository) ?? [];
  const library = registry === 'docker.io' && !path.includes('/') ? 'library/' : '';
  return `${registry}/${library}${path}${imageDigest ? `@${imageDigest}` : `:${tag}`}`;
}

const archiveFormat = 'v2';
const archivesFolder = (home: Home): string => join(home.cache, 'images', archiveFormat);

/** An image whose archive is written once and kept in the cache. `key` must change whenever the content would. */
export function cachedImage(home: Home, key: string, source: Pick<Image, 'name' | 'pull' | 'write'>): Image {
  const cacheFolder = join(archivesFolder(home), key.replace(/\W/g, '-'));
  const archive = async () => join(await cached(cacheFolder, source.write), 'image.tar');
  return { ...source, cacheFolder, archive };
}

export const removeArchive = ({ cacheFolder }: Image): Promise<void> =>
  rm(cacheFolder, { recursive: true, force: true });

/** Removes archives in format 1. They were built with `commit`, so they can contain a proxy password. */
export async function removeOldArchives(home: Home): Promise<void> {
  const folder = dirname(archivesFolder(home));
  for (const name of await readdir(folder).catch(() => []))
    if (name.startsWith('localhost-')) await rm(join(folder, name), { recursive: true, force: true });
}

/** Pulls the images that are not cached, so that they can later be loaded onto a node without a network. */
export async function fetchImages(images: Image[]): Promise<void> {
  for (const image of images) if (wantsPlain() || !existsSync(image.cacheFolder)) await image.pull?.();
}

/** Writes a tar file in `folder` that has the workload at the path that the entrypoint expects. */
export function workloadLayer(folder: string): Promise<string> {
  return writeTar(join(folder, 'program.tar'), [{ name: 'app/' }, { name: 'app/main.mjs', file: workloadFile }]);
}
