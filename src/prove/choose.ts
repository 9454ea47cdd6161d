// Chooses the trials that a proof plays.
import { drawFrom } from '../api/random.ts';
import type { ScenarioSelection } from '../drill/lifecycle/options.ts';
import { previewPlan } from '../drill/plan/plan.ts';
import { type Run, runsOf, type Trial } from './trials.ts';

/** How many of the other fixes and shortcuts are played, and the seed that chooses them. */
export interface Share {
  fraction: number;
  seed: number;
}

/** The runs of one scenario. */
export interface ScenarioRuns {
  selection: ScenarioSelection;
  runs: Run[];
}

const isAlwaysPlayed = ([first]: Run): boolean => first?.kind === 'healthy' || first?.kind === 'walk';

/** A cheat is left out if an earlier scenario has one that tells the same apart. A user's folder has cheats of its own. */
export function chooseRuns(
  selections: ScenarioSelection[],
  { fraction, seed }: Share,
  isShared = false,
): ScenarioRuns[] {
  const [draw, tried] = [drawFrom(seed + 1), new Set<string>()];
  return selections.map((selection) => {
    const { scenario, choice } = selection;
    // The other fixes and shortcuts of a mystery's faults are proved in those faults' own scenarios.
    const isInShare = (run: Run, index: number) =>
      isAlwaysPlayed(run) ||
      (choice.faults === undefined && draw.number(`${scenario.id}/${index}`, 0, 0, 999) < fraction * 1000);
    const isWanted = ({ kind, tellsApart }: Trial) => {
      // Shortcuts may need permissions that a team's namespace does not give.
      if (isShared && kind === 'shortcut') return false;
      const key = `${choice.folder} ${tellsApart}`;
      return !tellsApart || (!tried.has(key) && Boolean(tried.add(key)));
    };
    const runs = runsOf(previewPlan(scenario, choice.seed)).filter(isInShare);
    return { selection, runs: runs.map((run) => run.filter(isWanted)).filter(({ length }) => length > 0) };
  });
}

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

export const inShard = <T>(items: T[], { index, count }: Shard): T[] =>
  items.filter((_item, place) => place % count === index - 1);
