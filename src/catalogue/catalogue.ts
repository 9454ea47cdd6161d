import { basename, delimiter, dirname } from 'node:path';
import { closest } from 'fastest-levenshtein';
import type { Scenario } from '../api/scenario.ts';
import type { ScenarioSelection } from '../drill/lifecycle/options.ts';
import type { Choice } from '../drill/store/events.ts';
import { UsageProblem } from '../util/problem.ts';
import { escapeControls } from '../util/text.ts';
import { builtInIds, loadBuiltIn } from './built-in.ts';
import { defaultFaultCount, drawMystery, mysteryOf } from './mystery.ts';
import { defaultPool, isBuiltInPool, poolNames } from './pools.ts';
import { reservedIds } from './reserved.ts';
import { type Track, tracksOf } from './tracks.ts';
import type { Loaded, Refused } from './user/load.ts';

export const startableIds = [...builtInIds, 'mystery'];

/** A choice as a person makes it. */
export type Wanted = Pick<Choice, 'scenario' | 'seed' | 'faults' | 'shared' | 'pool' | 'drawn'>;

/** The built-in scenarios, the mystery, and the user's own scenarios. */
export class Catalogue {
  readonly builtIn: Scenario[];
  readonly own: Loaded[];
  readonly refused: Refused[];

  constructor(builtIn: Scenario[], own: Loaded[] = [], refused: Refused[] = []) {
    this.builtIn = builtIn;
    this.own = own;
    this.refused = refused;
  }

  /** A user's scenario takes the place of a built-in one that has its id. */
  get all(): Scenario[] {
    const own = this.own.map(({ scenario }) => scenario);
    return [...this.builtIn.filter(({ id }) => !own.some((each) => each.id === id)), ...own];
  }

  get tracks(): Track[] {
    const all = this.all;
    return tracksOf(
      this.builtIn.filter((scenario) => all.includes(scenario)),
      this.own.map(({ scenario }) => scenario),
    );
  }

  select(wanted: Wanted): ScenarioSelection {
    if (wanted.scenario.trim().toLowerCase() === 'mystery') return this.#selectMystery(wanted);
    const scenario = this.#find(wanted.scenario);
    const own = this.own.find((each) => each.scenario === scenario);
    if (own?.draw) return selectOwnMystery(own.draw, own.folder, wanted);
    if (wanted.faults !== undefined || wanted.pool !== undefined || wanted.drawn) {
      const what = wanted.drawn ? 'a list' : wanted.faults === undefined ? 'a pool' : 'a number';
      throw new UsageProblem(
        `Only a mystery takes ${what} of faults, and ${scenario.id} has its own.`,
        'Leave it out, or start `mystery`.',
      );
    }
    return { scenario, choice: { scenario: scenario.id, seed: wanted.seed, folder: this.#folderOf(scenario) } };
  }

  /** Whether the seed chooses this scenario's faults. */
  isMystery(typed: string): boolean {
    const id = typed.trim().toLowerCase();
    return id === 'mystery' || this.own.some(({ scenario, draw }) => draw && scenario.id === id);
  }

  #selectMystery({
    seed,
    faults: count = defaultFaultCount,
    shared,
    pool: typed,
    drawn: ids,
  }: Wanted): ScenarioSelection {
    const pool = typed?.trim().toLowerCase() ?? defaultPool;
    const known = poolNames(this.all);
    if (!ids && !known.includes(pool))
      throw new UsageProblem(`There is no pool "${typed}".`, `Give one of these: ${known.join(', ')}.`);
    const candidates = isBuiltInPool(pool) ? this.builtIn : this.all;
    const find = (id: string) => candidates.find((each) => each.id === id) ?? this.#find(id);
    const drawn = ids?.map(find) ?? drawMystery(candidates, { pool, count, seed, shared });
    const folders = drawn.flatMap((scenario) => this.#folderOf(scenario) ?? []);
    return {
      scenario: mysteryOf(drawn, count, pool),
      choice: {
        ...{ scenario: 'mystery', seed, faults: count, shared, pool },
        drawn: drawn.map(({ id }) => id),
        drawnFolders: folders.length > 0 ? folders : undefined,
      },
    };
  }

  #folderOf(scenario: Scenario): string | undefined {
    return this.own.find((each) => each.scenario === scenario)?.folder;
  }

  #find(typed: string): Scenario {
    const id = typed.trim().toLowerCase();
    const scenario = this.all.find((each) => each.id === id);
    if (scenario) return scenario;
    const refused = this.refused.find((each) => each.id === id || isIn(each.file, id));
    if (refused)
      throw new UsageProblem(
        `Scenario "${id}" cannot be used. ${refused.reason}`,
        'Fix the scenario, and run the command again.',
      );
    const ids = [...startableIds, ...this.own.map((each) => each.scenario.id)];
    const nearest = ids.find((known) => id.length > 2 && known.includes(id)) ?? closest(id, ids);
    const next = '`faultdrill list` shows them all. For your own, add `--scenarios DIR`.';
    throw new UsageProblem(`There is no scenario "${typed}". Did you mean "${nearest}"?`, next);
  }
}

/** A scenario.ts has the name of its folder, and the ids of an adopted app begin with that. */
const isIn = (file: string, id: string): boolean =>
  id === basename(dirname(file)) || (file.endsWith('.yaml') && id.startsWith(`${basename(dirname(file))}-`));

function selectOwnMystery(draw: NonNullable<Loaded['draw']>, folder: string, wanted: Wanted): ScenarioSelection {
  const { seed, faults = defaultFaultCount, pool } = wanted;
  if (pool !== undefined)
    throw new UsageProblem(
      `${wanted.scenario} draws from the faults of its app, so it takes no pool.`,
      'Leave it out.',
    );
  const { scenario, drawn } = draw(faults, seed, wanted.drawn);
  return { scenario, choice: { scenario: scenario.id, seed, faults, drawn, folder } };
}

/** The folders that `--scenarios` or FAULTDRILL_SCENARIOS names. */
export const userFolders = (given?: string[]): string[] =>
  given ?? process.env.FAULTDRILL_SCENARIOS?.split(delimiter).filter(Boolean) ?? [];

/** Loads the user's folders and the built-in scenarios. With `only`, it loads only those of the built-in ones. */
export async function openCatalogue(given?: string[], only?: string[]): Promise<Catalogue> {
  const [folders, builtIn] = [userFolders(given), await loadBuiltIn(only)];
  if (folders.length === 0) return new Catalogue(builtIn);
  const { loaded, refused } = await (await import('./user/load.ts')).loadFolders(folders, reservedIds);
  for (const { reason } of refused) console.error(escapeControls(`faultdrill: refused ${reason}`));
  return new Catalogue(builtIn, loaded, refused);
}

/** Selects a logged drill's scenario again. A user's scenario is loaded from its logged folder, unless `given` names others. */
export async function reselect(choice: Choice, given?: string[]): Promise<ScenarioSelection> {
  const { scenario, drawn, folder, drawnFolders = folder ? [folder] : [] } = choice;
  const needed = scenario === 'mystery' ? drawn : [scenario];
  return (await openCatalogue(drawnFolders.length > 0 ? (given ?? drawnFolders) : [], needed)).select(choice);
}
