import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createJiti } from 'jiti';
import { Manifests } from '../api/manifests.ts';
import type { Scenario } from '../api/scenario.ts';
import { paramsOf, placeholderLocation, planOf } from '../drill/plan/plan.ts';
import * as publicApi from '../index.ts';
import { exit, messageOf, Problem } from '../util/problem.ts';
import { appShape, demand, faultShape, scenarioShape } from './schemas.ts';

export interface Loaded {
  scenario: Scenario;
  folder: string;
}

export interface Refused {
  file: string;
  reason: string;
}

/** Loads FOLDER/scenario.ts and FOLDER/NAME/scenario.ts. This runs the user's code. One bad file spoils no other. */
export async function loadFolders(
  folders: string[],
  takenIds: string[],
): Promise<{ loaded: Loaded[]; refused: Refused[] }> {
  // Whatever is installed beside the file, "faultdrill" is the copy that is running.
  const jiti = createJiti(import.meta.url, {
    virtualModules: { faultdrill: publicApi },
    fsCache: false,
    interopDefault: false,
  });
  const loaded: Loaded[] = [];
  const refused: Refused[] = [];
  for (const file of new Set(folders.flatMap(filesIn))) {
    try {
      const scenario = checked((await jiti.import<{ default?: unknown }>(file)).default);
      const twin = loaded.find((other) => other.scenario.id === scenario.id)?.folder;
      if (twin || takenIds.includes(scenario.id))
        throw new Error(`id: "${scenario.id}" is taken by ${twin ?? 'a built-in scenario'}`);
      loaded.push({ scenario, folder: dirname(file) });
    } catch (error) {
      refused.push({ file, reason: messageOf(error).replace(/\s*\n\s*/g, ' ') });
    }
  }
  return { loaded, refused };
}

function filesIn(given: string): string[] {
  const folder = resolve(given);
  const next = 'Give the folder in which you ran `faultdrill new`, or one that it made.';
  if (!existsSync(folder) || !statSync(folder).isDirectory())
    throw new Problem(`${folder} is not a folder.`, next, exit.usage);
  const files = ['.', ...readdirSync(folder).sort()]
    .map((name) => join(folder, name, 'scenario.ts'))
    .filter(existsSync);
  if (files.length === 0)
    throw new Problem(`There is no scenario.ts in ${folder}, nor in a folder directly inside it.`, next, exit.usage);
  return files;
}

/** Works the scenario out for seed 0, as a start would, so that a mistake shows before any cluster is touched. */
function checked(value: unknown): Scenario {
  demand(scenarioShape, value);
  const scenario = value as Scenario;
  const params = paramsOf(scenario, 0, placeholderLocation);
  const story = within('story', () => scenario.story(params));
  if (typeof story !== 'string') throw new Error('story: must return text');
  const app = within('app', () => scenario.app(params));
  demand(appShape, app, ['app']);
  within('app.target', () =>
    [app.target.kind, 'Service'].map((kind) => new Manifests(app.manifests, app.target).get(kind)),
  );
  for (const [index, make] of scenario.faults.entries()) {
    demand(
      faultShape,
      within(`faults[${index}]`, () => make(app, params)),
      ['faults', index],
    );
  }

  const { faults, checks } = within('faults', () => planOf(scenario, 0, placeholderLocation));
  const ids = checks.map(({ id }) => id);
  for (const [index, { symptoms, shortcuts }] of faults.entries()) {
    const known = `this app's checks are ${ids.join(', ')}`;
    if (!ids.some((id) => symptoms[id] instanceof RegExp))
      throw new Error(`faults[${index}].symptoms: must say how one check fails; ${known}`);
    const stray = shortcuts.findIndex(({ caughtBy }) => !ids.includes(caughtBy));
    if (stray >= 0) throw new Error(`faults[${index}].shortcuts[${stray}].caughtBy: there is no such check; ${known}`);
  }
  return scenario;
}

function within<T>(field: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new Error(`${field}: ${messageOf(error)}`);
  }
}
