// Loads the images that a scenario or an adopted app brings.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { OwnImage } from '../../api/scenario.ts';
import { UsageProblem } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import { engine } from '../engine.ts';
import { clusterFolder } from '../record.ts';
import { importArchive, loadFromEngine, missingOnNode, type RunningNodes } from './load-images.ts';

const pathOf = (archive: URL | string): string => (archive instanceof URL ? fileURLToPath(archive) : archive);

/** Loads each image that a node lacks, or that has been built again with the same name since it was loaded. */
export async function loadOwnImages(target: RunningNodes, images: OwnImage[], progress: Progress): Promise<void> {
  if (images.length === 0) return;
  const file = join(clusterFolder(target.directory), 'own-images.json');
  const loaded = readRecord<Record<string, string | undefined>>(file) ?? {};
  const missing = await missingOnNode(target, images);
  const imported = new Set<string>();
  for (const image of images) {
    const version = await versionOf(target, image);
    if (version && version === loaded[image.name] && !missing.includes(image)) continue;
    const next = `Write it to a file with \`docker save -o FILE ${image.name}\`, and give that file as the image's archive.`;
    if (image.archive) {
      const archive = pathOf(image.archive);
      if (!version) throw new UsageProblem(`There is no file ${archive}.`, next);
      if (!imported.has(archive)) await importArchive(target, archive, next);
      imported.add(archive);
      if ((await missingOnNode(target, [image])).length > 0)
        throw new UsageProblem(`${archive} does not contain the image ${image.name}.`, next);
    } else if (!version && target.tools.supply === 'embedded') {
      throw new UsageProblem(`The embedded engine has no network, so it cannot pull ${image.name}.`, next);
    } else await loadFromEngine(target, { source: image.name }, progress);
    loaded[image.name] = version ?? (await versionOf(target, image));
    await writeRecord(file, loaded);
  }
}

/** A text that changes whenever the image does. Returns undefined if the archive, or the engine's image, is missing. */
async function versionOf({ tools }: RunningNodes, { name, archive }: OwnImage): Promise<string | undefined> {
  if (!archive) return engine(tools, ['image', 'inspect', '--format', '{{.Id}}', name]).catch(() => undefined);
  const found = statSync(pathOf(archive), { throwIfNoEntry: false });
  return found && `${pathOf(archive)} ${found.size} ${found.ctimeMs}`;
}
