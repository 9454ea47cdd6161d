// Finds the apps in what the user gave. An app is a set of objects that are deployed together, and so linted together.

import { dirname, resolve } from 'node:path';
import { UsageProblem } from '../../../util/problem.ts';
import type { Manifest } from '../model/manifest.ts';
import { isFolder, ManifestReader, type UnreadFile } from './files.ts';
import { type Filter, type Folder, filterOf, readFolder } from './folders.ts';
import { groupIntoApps } from './grouping.ts';
import { indexOf, isChart, isOnlyAPart, type RenderOptions, render, resourcesOf } from './render.ts';

export interface AppOptions extends RenderOptions {
  /** Patterns as in a .gitignore file. */
  exclude?: string[];
}

export async function readApps(
  paths: string[],
  options: AppOptions,
): Promise<{ apps: Manifest[][]; unread: UnreadFile[] }> {
  const reader = new ManifestReader();
  const [named, folders, indexes]: [string[], Folder[], string[]] = [[], [], []];
  for (const path of paths) {
    const isExcluded = exclusionsFor(path, options.exclude);
    if (path !== '-' && isExcluded(path, isFolder(path))) continue;
    const index = path === '-' ? undefined : indexOf(path);
    if (index) indexes.push(index);
    else if (isFolder(path)) folders.push(...(await reader.attempt(path, () => [readFolder(path, isExcluded)])));
    else named.push(path);
  }

  // A base is linted through its overlays, because it may be incomplete on purpose.
  const found = folders.flatMap(indexesUnder);
  const used = new Set([...indexes, ...found].flatMap((index) => [...resourcesOf(index)]));
  indexes.push(...found.filter((index) => !used.has(resolve(dirname(index))) && !isOnlyAPart(index)));
  if ((options.values || options.set) && !indexes.some(isChart))
    throw new UsageProblem(
      '--values and --set are for a Helm chart, and no folder here has a Chart.yaml.',
      "Leave them out, or give the chart's folder.",
    );

  const appsIn = async ({ path, files, folders }: Folder): Promise<Manifest[][]> => {
    if (indexOf(path) || used.has(resolve(path))) return [];
    const parts = [await reader.read(files.filter((file) => !used.has(resolve(file))))];
    for (const folder of folders) parts.push(...(await appsIn(folder)));
    return groupIntoApps(parts);
  };
  const parts = [await reader.read(named, { everyFile: true })];
  for (const folder of folders) parts.push(...(await appsIn(folder)));
  const apps = groupIntoApps(parts);
  for (const index of new Set(indexes)) apps.push(await reader.attempt(index, () => render(index, options)));

  const next =
    'Give manifests in files that end in .yaml, .yml or .json, a kustomization or a chart. In a folder, .gitignore and --exclude apply.';
  reader.refuseEmpty(paths, apps.flat().length, next);
  return { apps, unread: reader.unread };
}

/** A pattern may be written from the current folder, or from the folder that is linted. */
function exclusionsFor(path: string, written: string[] = []): Filter {
  const patterns = written.map((pattern) => pattern.replace(/^\.\//, '/'));
  const filters = [filterOf('.', patterns), filterOf(path, patterns)];
  const exact = new Set(written.map((each) => resolve(each)));
  return (each, isFolder) => exact.has(resolve(each)) || filters.some((filter) => filter(each, isFolder));
}

/** A chart's subcharts are rendered with it. A kustomization may have overlays in its own folder. */
function indexesUnder({ path, files, folders }: Folder): string[] {
  const index = indexOf(path);
  const own = index && files.includes(index) ? [index] : [];
  return index && isChart(index) ? own : [...own, ...folders.flatMap(indexesUnder)];
}
