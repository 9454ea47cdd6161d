import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { createJiti } from 'jiti';
import { mistakeAt } from '../../drill/plan/scenario-error.ts';
import * as publicApi from '../../index.ts';
import { Problem, UsageProblem } from '../../util/problem.ts';
import { type AdoptedScenario, loadAdopted } from '../adopted/load.ts';
import { settingsName } from '../adopted/settings.ts';
import { isBuiltInPool } from '../pools.ts';
import { checkScenario } from './check.ts';
import { asScenarioError } from './locate.ts';

export interface Loaded extends AdoptedScenario {
  folder: string;
}

export interface Refused {
  file: string;
  /** The id that the file gives, if it could be loaded that far. */
  id?: unknown;
  /** One line, which begins with the file and line of the mistake. */
  reason: string;
}

/**
 * Loads the scenario.ts or the adopted app in each folder, and in each folder directly inside it. This runs the user's
 * code. A bad file does not affect the others.
 */
export async function loadFolders(
  folders: string[],
  reservedIds: string[],
): Promise<{ loaded: Loaded[]; refused: Refused[] }> {
  // "faultdrill" is always the copy that is running, even if another is installed beside the file.
  const jiti = createJiti(import.meta.url, {
    virtualModules: { faultdrill: publicApi },
    fsCache: false,
    interopDefault: false,
  });
  const loaded: Loaded[] = [];
  const refused: Refused[] = [];
  for (const file of new Set(folders.flatMap(filesIn))) {
    let exported: { id?: unknown } | undefined;
    const requireFree = ({ id }: Loaded['scenario']) => {
      const twin = loaded.find((other) => other.scenario.id === id)?.folder;
      if (twin || reservedIds.includes(id))
        throw mistakeAt({ file }, `id: "${id}" is taken by ${twin ?? 'a built-in scenario'}`);
    };
    try {
      if (basename(file) === settingsName) {
        const scenarios = loadAdopted(dirname(file));
        for (const { scenario } of scenarios) requireFree(scenario);
        loaded.push(...scenarios.map((each) => ({ ...each, folder: dirname(file) })));
        continue;
      }
      exported = (await jiti.import<{ default?: { id?: unknown } }>(file)).default;
      const scenario = checkScenario(exported, file);
      requireFree(scenario);
      if (scenario.mystery && isBuiltInPool(scenario.mystery.pool))
        throw mistakeAt(
          { file },
          `mystery.pool: "${scenario.mystery.pool}" is a built-in pool. Choose another name, or remove \`mystery\``,
        );
      loaded.push({ scenario, folder: dirname(file) });
    } catch (error) {
      const isLocated = basename(file) === settingsName && error instanceof Problem;
      const { message } = isLocated ? error : asScenarioError(error, file);
      refused.push({ file, id: exported?.id, reason: message.replace(/\s*\n\s*/g, ' ') });
    }
  }
  return { loaded, refused };
}

function filesIn(given: string): string[] {
  const folder = resolve(given);
  const next = 'Give the folder in which you ran `faultdrill new` or `faultdrill adopt`, or one that it created.';
  if (!existsSync(folder) || !statSync(folder).isDirectory())
    throw new UsageProblem(`${folder} is not a folder.`, next);
  const files = ['.', ...readdirSync(folder).sort()]
    .flatMap((name) => ['scenario.ts', settingsName].map((file) => join(folder, name, file)))
    // Reading a pipe may never end.
    .filter((file) => existsSync(file) && statSync(file).isFile());
  if (files.length === 0)
    throw new UsageProblem(
      `There is no scenario.ts in ${folder}, nor in a folder directly inside it, and no adopted app either.`,
      next,
    );
  return files;
}
