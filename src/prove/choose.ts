// Chooses the trials that a proof plays.

import { drawFrom } from '../api/random.ts';
import { templateOf } from '../api/target.ts';
import type { ScenarioSelection } from '../drill/lifecycle/options.ts';
import type { Plan } from '../drill/plan/plan.ts';
import { previewPlan } from '../drill/plan/plan.ts';
import { isWorkload } from '../kube/kinds.ts';
import { groupBy } from '../util/group.ts';
import { tryMutation } from './mutations/play.ts';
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

/** A new app costs a deployment, so each one gets at least this many mutations. */
const fewestForApp = 5;

/** Spreads the mutations over the scenarios. With `oneForEachApp`, only the simplest scenario of each app is taken. */
export function chooseMutations(
  all: ScenarioSelection[],
  count: number,
  seed: number,
  oneForEachApp: boolean,
): ScenarioRuns[] {
  const ofApps = () => {
    const plans = new Map(all.map((each) => [each, previewPlan(each.scenario, each.choice.seed)]));
    const effort = ({ faults, checks, scenario }: Plan) =>
      (scenario.nodes ?? 1) +
      faults.length +
      faults.filter(({ inject, needs }) => inject ?? needs).length +
      checks.filter(({ disrupts }) => disrupts).length;
    const simplestFirst = [...plans].sort(([, a], [, b]) => effort(a) - effort(b));
    const firsts = [...groupBy(simplestFirst, ([{ choice }, plan]) => `${choice.folder} ${programsOf(plan)}`).values()];
    return drawFrom(seed)
      .shuffle(
        'apps',
        firsts.flatMap(([first]) => first?.[0] ?? []),
      )
      .slice(0, Math.ceil(count / fewestForApp));
  };
  const chosen = oneForEachApp ? ofApps() : all.slice(0, count);
  const numbers = Array.from({ length: count }, (_each, index) => index + 1);
  return chosen.map((selection, place) => ({
    selection,
    runs: numbers
      .filter((number) => (number - 1) % chosen.length === place)
      .map(
        (number): Run => [
          {
            kind: 'mutation',
            title: `mutation ${number}`,
            play: (drill, _player, report) => tryMutation(drill, number, report),
          },
        ],
      ),
  }));
}

/** Apps that differ only in their names, ports and numbers count as one. */
function programsOf({ app }: Plan): string {
  const workloads = app.manifests
    .filter(isWorkload)
    .map((each) => [
      each.kind,
      templateOf(each).spec.containers.map(({ image, args }) => [image.replace(/:.*/, ''), args]),
    ]);
  return JSON.stringify([app.packaging?.tool, workloads.map(String).sort()]);
}
