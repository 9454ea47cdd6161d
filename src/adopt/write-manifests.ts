// Writes the app's objects so that their folder can be committed. What must not be shared goes into its private file.
import { existsSync, readFileSync } from 'node:fs';
import { isAbsolute, join, normalize } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { toYaml } from '../api/yaml.ts';
import { manifestsName } from '../catalogue/adopted/folder.ts';
import { mapChecks, type Settings, settingsName } from '../catalogue/adopted/settings.ts';
import type { KubeObject } from '../kube/objects.ts';
import { makeUp } from '../secrets/make-up.ts';
import { privateName, readPrivate, writePrivate } from '../secrets/private-file.ts';
import { digest } from '../util/digest.ts';
import type { Progress } from '../util/progress.ts';
import { updateSettings } from './settings-file.ts';

export interface Written {
  folder: string;
  objects: KubeObject[];
  settings: Settings;
  /** A digest of all that the objects were made from. */
  origin: string;
  /** The files under `add` that have a secret. */
  secretFiles: string[];
  allowNetwork?: boolean;
  progress: Progress;
}

const head = '# Format 1. `faultdrill adopt` writes this file again, so do not edit it. Its secrets are made up.\n';

/** Returns whether any value was made up. */
export async function writeManifests(written: Written): Promise<boolean> {
  const { folder, settings, origin, allowNetwork, progress } = written;
  const { objects, changed, kept, real, inText } = makeUp(written.objects);
  const isReal = settings.secrets === 'real';
  const listed = (places: string[]) => [...new Set(places.map((place) => place.split(' ')[0]))].join(', ');
  if (changed.length > 0 && !isReal) progress.note(`- The secrets were replaced with made-up ones: ${listed(changed)}`);
  const own = [...(isReal ? changed : []), ...kept.map(({ place }) => place)];
  if (own.length > 0) progress.note(`- Real values are kept in ${privateName}, which git ignores: ${listed(own)}`);

  // A check may have a secret of the app in a header.
  const checks = mapChecks(settings.checks, inText);
  if (JSON.stringify(checks) !== JSON.stringify(settings.checks))
    await updateSettings(join(folder, settingsName), { checks });

  const file = join(folder, manifestsName);
  const sourceNow = () =>
    digest(origin, `${isReal}`, existsSync(file) ? readFileSync(file, 'utf8').replaceAll('\r', '') : '');
  const earlier = readPrivate(folder);
  const isCurrent = earlier.source === sourceNow();
  if (!isCurrent) await writeFileAtomic(file, head + objects.map(toYaml).join('---\n'));
  const texts = Object.fromEntries(isReal ? real : kept.map(({ shared, own }) => [shared, own]));
  const inside = written.secretFiles.map(normalize).filter((path) => !isAbsolute(path) && !path.startsWith('..'));
  await writePrivate(
    folder,
    { ...(isCurrent ? earlier : { texts, isReal, source: sourceNow() }), allowNetwork },
    inside,
  );
  return changed.length > 0 && !isReal;
}
