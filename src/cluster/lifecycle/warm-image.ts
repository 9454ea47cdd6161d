import { readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { scaled } from '../../util/deadline.ts';
import { digest } from '../../util/digest.ts';
import { locked } from '../../util/lock.ts';
import { summaryOf } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import { engine, hasImage } from '../engine.ts';
import type { Home } from '../home.ts';
import { writeTar } from '../images/archive.ts';
import { deriveImage, runInImage } from '../images/helper.ts';
import { cachedImage, removeArchive, warmRepository } from '../images/images.ts';
import type { Artifacts } from '../supplies/supply.ts';
import type { Image } from '../tools.ts';

/** A layer for the node image that contains the preloaded images and these programs, already unpacked. */
function warmLayer(home: Home, { tools, plainNodeImage, preloaded }: Artifacts, programs: Image[]): Image {
  const images = [...preloaded, ...programs];
  const script = readFileSync(new URL('unpack.sh', import.meta.url), 'utf8');
  const name = `${warmRepository}:${digest(plainNodeImage, tools.architecture, script, ...images.map((image) => image.name))}`;
  const write = async (folder: string) => {
    const archives = [];
    for (const [index, image] of images.entries())
      archives.push({ name: `${programs.includes(image) ? 'program-' : ''}${index}.tar`, file: await image.archive() });
    const inputFile = await writeTar(join(folder, 'inputs.tar'), archives);
    const flags = ['--interactive', '--privileged', '--volume', '/warm', '--log-driver', 'none'];
    const outputFile = join(folder, 'image.tar');
    await runInImage(home, tools, plainNodeImage, `seconds=${scaled(120)}\n${script}`, {
      flags,
      inputFile,
      outputFile,
      seconds: 900,
    });
    await rm(inputFile);
  };
  return cachedImage(home, name, { name, write });
}

/**
 * Returns the node image with the warm layer, and builds it on first use. The layer only saves time, so if the build
 * fails, this returns the unmodified node image.
 */
export async function warmNodeImage(
  home: Home,
  artifacts: Artifacts,
  programs: Image[],
  progress: Progress,
): Promise<string> {
  const { tools, plainNodeImage } = artifacts;
  const layer = warmLayer(home, artifacts, programs);
  const derive = async () => deriveImage(home, tools, plainNodeImage, await layer.archive(), layer.name);
  return locked(join(home.state, 'warm-node'), 'unpacking images', 1800, async () => {
    try {
      if (!(await hasImage(tools, layer.name))) await progress.step('Unpacking images ahead of time', derive);
      return layer.name;
    } catch (error) {
      progress.note(
        `Continuing with the unmodified node image, so clusters will start more slowly. ${summaryOf(error)}`,
      );
      await removeWarmNodeImage(home, artifacts, programs);
      return plainNodeImage;
    }
  });
}

/** Removes the warm node image and the archives that it was built from, because any of them may be damaged. */
export async function removeWarmNodeImage(home: Home, artifacts: Artifacts, programs: Image[]): Promise<void> {
  const layer = warmLayer(home, artifacts, programs);
  // The image may not exist, or another drill's node may be using it.
  await engine(artifacts.tools, ['rmi', layer.name]).catch(() => {});
  await Promise.allSettled([layer, ...artifacts.preloaded, ...programs].map(removeArchive));
}
