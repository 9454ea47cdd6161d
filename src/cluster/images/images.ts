import { existsSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Program, programs } from '../../api/params.ts';
import { cached } from '../../util/cached.ts';
import { timeoutScale } from '../../util/deadline.ts';
import { digest } from '../../util/digest.ts';
import { workloadEntrypoint, workloadEnv } from '../../workload/mount.ts';
import type { Home } from '../home.ts';
import { wantsPlain } from '../plain.ts';
import type { Image, ImageRole } from '../tools.ts';
import { type ImageConfig, writeTar } from './archive.ts';

/** The build writes the programs that run in pods to dist/, whether this module runs from src/ or from dist/src/. */
export const bundleOf = (name: string): string =>
  fileURLToPath(new URL(`dist/${name}.mjs`, import.meta.resolve('faultdrill/package.json')));
export const workloadFile = bundleOf('workload');

/** The images that get one of our programs on top of a base with Node.js. */
const ownPrograms: Partial<Record<string, { file: string; entrypoint: string[]; env(): string[] }>> = {
  app: { file: workloadFile, entrypoint: workloadEntrypoint, env: () => workloadEnv },
  api: {
    file: bundleOf('api'),
    entrypoint: ['node', '/app/main.mjs'],
    // Each request logs in to PostgreSQL. On a slow machine, those of `verify` alone would reach the API's timeouts.
    env: () => [...workloadEnv, ...(timeoutScale() > 1 ? [`FAULTDRILL_TIMEOUT_SCALE=${timeoutScale()}`] : [])],
  },
};

/** The repository of node images that have the preloaded images already unpacked. */
export const warmRepository = 'localhost/faultdrill-warm-node';

/** The tag changes with the content. The registry is `localhost`, so a missing image is never pulled from outside. */
export function imageName(role: ImageRole | 'terminal', source: string): string {
  const own = ownPrograms[role];
  return `localhost/${role}:${digest(source, ...(own ? [readFileSync(own.file), ...own.env()] : [''])).slice(0, 7)}`;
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

/** Pulls the images that are not cached, so that they can later be loaded onto a node without a network. */
export async function fetchImages(images: Image[]): Promise<void> {
  for (const image of images) if (wantsPlain() || !existsSync(image.cacheFolder)) await image.pull?.();
}

/** For an image that runs one of our programs: writes its layer into `folder`, and returns that with its settings. */
export async function programLayer(role: string, folder: string): Promise<{ layers: string[]; config: ImageConfig }> {
  const own = ownPrograms[role];
  if (!own) return { layers: [], config: {} };
  const layer = await writeTar(join(folder, 'program.tar'), [
    { name: 'app/' },
    { name: 'app/main.mjs', file: own.file },
  ]);
  return { layers: [layer], config: { Entrypoint: own.entrypoint, Env: own.env(), Cmd: [] } };
}

/** One value for each of the real programs. */
export const forPrograms = <T>(make: (program: Program) => T): Record<Program, T> =>
  Object.fromEntries(programs.map((program) => [program, make(program)])) as Record<Program, T>;
