import { basename, delimiter, dirname } from 'node:path';
import { closest } from 'fastest-levenshtein';
import type { Scenario } from '../api/scenario.ts';
import type { Options } from '../cli/context.ts';
import type { Choice } from '../drill/store/events.ts';
import { exit, Problem } from '../util/problem.ts';
import { inert } from '../util/text.ts';
import { scenarios } from './built-in.ts';
import type { Loaded, Refused } from './folders.ts';
import { mystery, usualFaults } from './mystery.ts';

export const builtInIds = [...scenarios.map(({ id }) => id), 'mystery'];

export type Listing = Pick<Scenario, 'id' | 'title' | 'level' | 'minutes' | 'topics'>[];

/** The built-in scenarios, the mystery, and the user's own. */
export class Catalogue {
  readonly own: Loaded[];
  readonly refused: Refused[];

  constructor(own: Loaded[], refused: Refused[]) {
    this.own = own;
    this.refused = refused;
  }

  get all(): Scenario[] {
    return [...scenarios, ...this.own.map(({ scenario }) => scenario)];
  }

  get listing(): Listing {
    return this.all.map(({ id, title, level, minutes, topics }) => ({ id, title, level, minutes, topics }));
  }

  /** What a name that a person typed stands for. */
  choose(typed: string, seed: number, faults?: number, shared?: boolean): { scenario: Scenario; choice: Choice } {
    const id = typed.trim().toLowerCase();
    if (id === 'mystery') {
      const count = faults ?? usualFaults;
      return { scenario: mystery(count, seed, shared), choice: { scenario: id, seed, faults: count, shared } };
    }
    const scenario = this.all.find((each) => each.id === id);
    if (!scenario) throw this.#notFound(typed, id);
    if (faults !== undefined)
      throw new Problem(
        `Only a mystery takes a number of faults, and ${id} has its own.`,
        'Leave it out, or start `mystery`.',
        exit.usage,
      );
    return {
      scenario,
      choice: { scenario: id, seed, folder: this.own.find((each) => each.scenario === scenario)?.folder },
    };
  }

  #notFound(typed: string, id: string): Problem {
    const malformed = this.refused.find(({ file }) => basename(dirname(file)) === id);
    if (malformed)
      return new Problem(`Scenario "${id}" cannot be used: ${malformed.reason}`, `Mend ${malformed.file}.`, exit.usage);
    const ids = [...this.all.map((scenario) => scenario.id), 'mystery'];
    const nearest = ids.find((known) => id.length > 2 && known.includes(id)) ?? closest(id, ids);
    const next = '`faultdrill list` shows them all. For your own, add `--scenarios DIR`.';
    return new Problem(`There is no scenario "${typed}". Did you mean "${nearest}"?`, next, exit.usage);
  }
}

export async function openCatalogue({ scenarios: given }: Pick<Options, 'scenarios'>): Promise<Catalogue> {
  const folders = given ?? process.env.FAULTDRILL_SCENARIOS?.split(delimiter).filter(Boolean) ?? [];
  if (folders.length === 0) return new Catalogue([], []);
  const { loaded, refused } = await (await import('./folders.ts')).loadFolders(folders, builtInIds);
  for (const { file, reason } of refused) console.error(inert(`faultdrill: refused ${file}: ${reason}`));
  return new Catalogue(loaded, refused);
}

/** The scenario of a drill that has been started. A user's own is loaded from where it was then, if it is not given again. */
export async function scenarioOf(
  { scenario, seed, faults, folder, shared }: Choice,
  options: Options,
): Promise<Scenario> {
  const catalogue = await openCatalogue({ scenarios: folder ? (options.scenarios ?? [folder]) : [] });
  return catalogue.choose(scenario, seed, faults, shared).scenario;
}
