// Finds out where each of the app's images comes from, before anything is created.

import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { hasImage } from '../cluster/engine.ts';
import type { Artifacts } from '../cluster/supplies/supply.ts';
import { fullName, isImage } from '../kube/image.ts';
import { messageOf, UsageProblem } from '../util/problem.ts';

const saveIt = 'Write it with `docker save -o FILE IMAGE…`.';

/** The full names of the images in a file from `docker save`, or in an OCI archive. */
async function namesIn(archive: string): Promise<string[]> {
  const names: string[] = [];
  const entries = extract();
  const read = async () => {
    for await (const entry of entries) {
      const name = entry.header.name.replace(/^\.\//, '');
      if (name === 'manifest.json')
        names.push(
          ...(JSON.parse(await text(entry)) as { RepoTags?: string[] }[]).flatMap(({ RepoTags }) => RepoTags ?? []),
        );
      else if (name === 'index.json')
        names.push(
          ...[...(await text(entry)).matchAll(/"io\.containerd\.image\.name": ?"([^"]+)"/g)].map(
            ([, each = '']) => each,
          ),
        );
      else entry.resume();
    }
  };
  const unpacked = /\.t?gz$/i.test(archive) ? [createGunzip()] : [];
  await Promise.all([
    pipeline([createReadStream(archive), ...unpacked, entries] as NodeJS.ReadWriteStream[]),
    read(),
  ]).catch((error: unknown) => {
    throw new UsageProblem(`${archive} is not an archive of images: ${messageOf(error)}`, saveIt);
  });
  if (names.length === 0) throw new UsageProblem(`${archive} has no image with a name.`, saveIt);
  return names.filter(isImage).map(fullName);
}

/** Returns the archive of each image that is in one. The others come from the engine, and it throws if they cannot. */
export async function locateImages(
  images: string[],
  archives: string[],
  artifacts: Artifacts,
): Promise<Record<string, string>> {
  const invalid = images.filter((image) => !isImage(image));
  if (invalid.length > 0)
    throw new UsageProblem(
      `These are not valid names of images: ${invalid.join(', ')}`,
      'Correct them, or fill in their variables, and run the command again.',
    );
  const found: Record<string, string> = {};
  for (const archive of archives) {
    const names = await namesIn(archive);
    for (const image of images) if (names.includes(fullName(image))) found[image] = archive;
  }
  // The user's own engine can pull an image. The embedded one has no network.
  const { tools } = artifacts;
  const missing: string[] = [];
  for (const image of tools.supply === 'embedded' ? images : []) {
    const isSupplied = Object.values(artifacts.images).some(({ name }) => name === image);
    if (!found[image] && !isSupplied && !(await hasImage(tools, image))) missing.push(image);
  }
  if (missing.length === 0) return found;
  throw new UsageProblem(
    `No archive has these images, and the embedded engine has no network to pull them:\n${missing.map((image) => `- ${image}`).join('\n')}`,
    'Write them to a file with `docker save -o FILE IMAGE…`, and add `--images FILE`. Or name their workloads under `leaveOut` in faultdrill.yaml.',
  );
}
