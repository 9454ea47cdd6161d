// Short-lived helper containers that copy files into and out of images. The files are streamed, so the engine needs no
// access to this machine's folders.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { digest } from '../../util/digest.ts';
import { locked } from '../../util/lock.ts';
import type { RunOptions } from '../../util/run.ts';
import { engine } from '../engine.ts';
import type { Home } from '../home.ts';
import type { EngineTools } from '../tools.ts';
import { defaultPath, type ImageConfig, writeImage } from './archive.ts';

export const helperPrefix = (home: Home): string => `faultdrill-${home.id}.build-`;

/** The name depends only on the image, so the next run removes a container that an interrupted run left. */
function withHelper<T>(home: Home, tools: EngineTools, image: string, work: (name: string) => Promise<T>): Promise<T> {
  const name = helperPrefix(home) + digest(image);
  const remove = () => engine(tools, ['rm', '--force', '--volumes', name]).catch(() => {});
  return locked(join(home.state, name), `reading ${image}`, 900, async () => {
    await remove();
    return work(name).finally(remove);
  });
}

const flagsFor = (tools: EngineTools, name: string): string[] => ['--name', name, ...(tools.containerFlags ?? [])];

/** Runs a shell script in a container of the image. The container has no network. */
export function runInImage(
  home: Home,
  tools: EngineTools,
  image: string,
  script: string,
  { flags = [], ...options }: RunOptions & { flags?: string[] } = {},
): Promise<string> {
  const command = ['--network', 'none', ...flags, '--entrypoint', 'sh', image, '-ec', script];
  return withHelper(home, tools, image, (name) =>
    engine(tools, ['run', ...flagsFor(tools, name), ...command], options),
  );
}

/** Creates an image by adding a tar file to another image. It needs no image builder and starts no container. */
export function deriveImage(home: Home, tools: EngineTools, from: string, layer: string, name: string): Promise<void> {
  return withHelper(home, tools, from, async (container) => {
    await engine(tools, ['create', ...flagsFor(tools, container), from]);
    await engine(tools, ['cp', '-', `${container}:/`], { inputFile: layer, seconds: 600 });
    await engine(tools, ['commit', container, name], { seconds: 600 });
  });
}

/** Writes a tar file of one path in the image, or of all its files if no path is given. */
export function copyOut(
  home: Home,
  tools: EngineTools,
  image: string,
  outputFile: string,
  path?: string,
): Promise<void> {
  return withHelper(home, tools, image, async (container) => {
    // The container is never started, but `create` needs a command if the image has none.
    await engine(tools, ['create', ...flagsFor(tools, container), image, 'none']);
    const args = path ? ['cp', `${container}:${path}`, '-'] : ['export', container];
    await engine(tools, args, { outputFile, seconds: 600 });
  });
}

export interface ImageExport {
  source: string;
  name: string;
  /** Tar files to put on top of the source's files. */
  layers?: string[];
  config?: ImageConfig;
}

/**
 * Exports an image from the engine to image.tar in `folder`, flattened to one layer.
 * `docker save` is unreliable with containerd's image store:
 * - It lists platforms that it does not have: https://github.com/kubernetes-sigs/kind/issues/3795
 * - It omits layers: https://github.com/moby/moby/issues/49473
 */
export async function exportImage(home: Home, tools: EngineTools, folder: string, wanted: ImageExport): Promise<void> {
  const { source, name, layers = [] } = wanted;
  const files = join(folder, 'files.tar');
  await copyOut(home, tools, source, files);
  const config = JSON.parse(await engine(tools, ['image', 'inspect', '--format', '{{json .Config}}', source]));
  await writeImage(join(folder, 'image.tar'), {
    name,
    architecture: tools.architecture,
    layers: [files, ...layers],
    config: { ...config, ...wanted.config, Env: [...(config.Env ?? [defaultPath]), ...(wanted.config?.Env ?? [])] },
  });
  await rm(files);
}
