// Writes the app's folder from the user's files. It creates nothing on a cluster.

import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { closest } from 'fastest-levenshtein';
import { checkedPorts, manifestsName } from '../catalogue/adopted/folder.ts';
import { imagesIn, isNamedBy, pathOf } from '../catalogue/adopted/objects.ts';
import { readSettings, type Settings, settingsName } from '../catalogue/adopted/settings.ts';
import { readTrials, writeTrials } from '../catalogue/adopted/trials.ts';
import type { KubeObject } from '../kube/objects.ts';
import { makeUp } from '../secrets/make-up.ts';
import { readPrivate } from '../secrets/private-file.ts';
import { digest } from '../util/digest.ts';
import { UsageProblem } from '../util/problem.ts';
import type { Progress } from '../util/progress.ts';
import type { UserFile } from '../util/user-file.ts';
import { adapt } from './adapt/adapt.ts';
import type { Adaptation } from './adapt/adaptation.ts';
import { fillNamespaces, usualNamespace } from './adapt/namespaces.ts';
import { locateImages } from './images.ts';
import { emptySettings, updateSettings } from './settings-file.ts';
import { digestOfChart, type Renderer, readObjects, render, type Source } from './source.ts';
import { writeManifests } from './write-manifests.ts';

export interface Adoption extends Omit<Renderer, 'namespace'> {
  source: Source;
  folder: string;
  /** For the objects that name no namespace. */
  namespace?: string;
  /** Archives of images, to add to those that the settings list. */
  images: string[];
  allowNetwork?: boolean;
  progress: Progress;
}

const mostObjects = 5000;

/** `mayTakeReal` says that secrets were made up, and that the user has not insisted on that. */
export async function prepareFolder(adoption: Adoption): Promise<{ mayTakeReal: boolean }> {
  const { source, folder, name, progress } = adoption;
  const file = join(folder, settingsName);
  const earlier = existsSync(file) ? checkSettings(adoption, readSettings(file)) : requireEmpty(adoption);
  const rendered = await progress.step('Reading the manifests', () =>
    render(source, { ...adoption, namespace: adoption.namespace ?? name }),
  );
  if (rendered.length > mostObjects)
    throw new UsageProblem(
      `The app has ${rendered.length} objects, and the limit is ${mostObjects}.`,
      'Adopt one part of it at a time.',
    );
  const namespace = adoption.namespace ?? (source.type === 'helm' ? name : usualNamespace(rendered, name));

  if (!earlier) {
    await mkdir(folder, { recursive: true });
    await writeFile(file, emptySettings(name));
  }
  const listed = earlier?.value.images ?? [];
  const given = adoption.images.map((path) => relative(folder, resolve(path))).filter((path) => !listed.includes(path));
  if (given.length > 0) await updateSettings(file, { images: [...listed, ...given] });
  const settings = readSettings(file);
  const { add, leaveOut, images } = settings.value;

  const addedByFile = await Promise.all(add.map((path) => readObjects([resolve(folder, path)])));
  const added = addedByFile.flat();
  const objects = [...rendered, ...added];
  const app = adapt(objects, namespace, leaveOut);
  checkLeaveOut(settings, objects, namespace, app);
  for (const [what, paths] of app.notes) progress.note(`- ${what}: ${[...paths].join(', ')}`);
  if (app.blockers.size > 0)
    throw new UsageProblem(
      `Some of the app cannot run here:\n${[...app.blockers].map((blocker) => `- ${blocker}`).join('\n')}`,
      `In ${file}, list a file that has the missing objects under \`add\`, or name the workloads under \`leaveOut\`. Then run this command again.`,
    );
  checkedPorts(settings, app.objects);
  const found = await locateImages(
    imagesIn(app.objects),
    images.map((path) => resolve(folder, path)),
    await adoption.artifacts(),
  );

  const origin = source.type === 'helm' ? digestOfChart(source, folder) : JSON.stringify(rendered);
  const hasMadeUp = await writeManifests({
    ...adoption,
    objects: app.objects,
    settings: settings.value,
    origin: digest(origin, JSON.stringify([added, leaveOut, namespace])),
    secretFiles: add.filter((_path, index) => makeUp(addedByFile[index] ?? []).real.size > 0),
  });
  const archives = Object.fromEntries(Object.entries(found).map(([image, path]) => [image, relative(folder, path)]));
  const { inputs = '', results = [] } = readTrials(folder) ?? {};
  await writeTrials(folder, { inputs, results, archives });
  return { mayTakeReal: hasMadeUp && settings.value.secrets === undefined };
}

/** A digest of all that a trial's result depends on. */
export function inputsOf(folder: string): string {
  const { checks, startSeconds } = readSettings(join(folder, settingsName)).value;
  const { isReal = false, allowNetwork = false } = readPrivate(folder);
  return digest(
    readFileSync(join(folder, manifestsName)),
    JSON.stringify([checks, startSeconds, isReal, allowNetwork]),
  );
}

function requireEmpty({ folder, source }: Adoption): undefined {
  if (!existsSync(folder)) return;
  const isOurs = readTrials(folder) !== undefined;
  if (isOurs || (statSync(folder).isDirectory() && readdirSync(folder).length === 0 && folder !== source.path)) return;
  throw new UsageProblem(
    `${folder} exists already, and \`adopt\` did not write it. Nothing was changed.`,
    'Choose another --name, or run the command in another folder.',
  );
}

function checkSettings({ folder, name }: Adoption, settings: UserFile<Settings>): UserFile<Settings> {
  const { value, describe, refuse } = settings;
  const missing = (key: 'add' | 'images') =>
    value[key].map(
      (path, index) =>
        !existsSync(resolve(folder, path)) && describe([key, index], `there is no file ${resolve(folder, path)}.`),
    );
  refuse([
    value.name !== name && describe(['name'], `must be ${name}, the name of its folder.`),
    ...missing('add'),
    ...missing('images'),
  ]);
  return settings;
}

function checkLeaveOut(
  { value, describe, refuse }: UserFile<Settings>,
  given: KubeObject[],
  namespace: string,
  app: Adaptation,
): void {
  const objects = structuredClone(given);
  fillNamespaces(objects, namespace);
  objects.push(...app.objects);
  const nearest = (entry: string[]) =>
    closest(
      entry.join('/'),
      objects.map((object) => pathOf(object).toLowerCase().split('/').slice(-entry.length).join('/')),
    );
  refuse(
    value.leaveOut.map(
      (entry, index) =>
        !objects.some((object) => isNamedBy(object, entry)) &&
        describe(['leaveOut', index], `the app has no ${entry.join('/')}. Did you mean ${nearest(entry)}?`),
    ),
  );
}
