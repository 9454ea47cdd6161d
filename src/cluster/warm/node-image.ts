import { readFileSync } from 'node:fs';
import { link, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { digest } from '../../kit/digest.ts';
import { messageOf } from '../../kit/problem.ts';
import type { Progress } from '../../kit/progress.ts';
import { deriveImage, helperName } from '../derive.ts';
import { engine, hasImage } from '../engine.ts';
import type { Home } from '../home.ts';
import { cachedImage } from '../images.ts';
import { run } from '../run.ts';
import type { Image, Tools } from '../supply.ts';

/**
 * The node image with these images already unpacked in it, made once. It only saves time, so where it cannot be made
 * the plain image serves.
 */
export async function warmNodeImage(
  home: Home,
  tools: Tools,
  plain: string,
  images: Image[],
  progress: Progress,
): Promise<string> {
  const script = readFileSync(new URL('unpack.sh', import.meta.url), 'utf8');
  const name = `localhost/faultdrill-warm-node:${digest(plain, script, ...images.map((image) => image.name))}`;
  if (await hasImage(tools, name)) return name;
  const archives: string[] = [];
  for (const image of images) archives.push(await image.archive());

  const fill = async (draft: string) => {
    const inputs = archives.map((_archive, index) => `${index}.tar`);
    await Promise.all(archives.map((archive, index) => link(archive, join(draft, `${index}.tar`))));
    await run('tar', ['-cf', 'inputs.tar', ...inputs], { cwd: draft, env: { COPYFILE_DISABLE: '1' }, seconds: 600 });
    const flags = [
      '--rm',
      '--interactive',
      '--privileged',
      '--network',
      'none',
      '--volume',
      '/warm',
      '--log-driver',
      'none',
    ];
    await engine(tools, ['run', '--name', helperName(home), ...flags, '--entrypoint', 'sh', plain, '-ec', script], {
      inputFile: join(draft, 'inputs.tar'),
      outputFile: join(draft, 'image.tar'),
      seconds: 900,
    });
    for (const file of ['inputs.tar', ...inputs]) await rm(join(draft, file));
  };
  try {
    await progress.step('Unpacking images ahead of time', async () =>
      deriveImage(home, tools, { from: plain, name, layer: await cachedImage(home, name, fill) }),
    );
    return name;
  } catch (error) {
    progress.note(`Clusters will start more slowly, because images could not be unpacked ahead: ${messageOf(error)}`);
    return plain;
  }
}
