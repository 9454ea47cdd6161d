import { drawFrom } from '../api/random.ts';
import type { Scenario } from '../api/scenario.ts';
import type { DrillOptions } from '../drill/lifecycle/options.ts';
import { resetDrill, startDrill, startHealthy } from '../drill/lifecycle/start.ts';
import { placeholderLocation, planOf } from '../drill/plan/plan.ts';
import type { RunningDrill } from '../drill/running.ts';
import { openLog } from '../drill/store/current.ts';
import type { Choice } from '../drill/store/events.ts';
import { messageOf } from '../util/problem.ts';
import { type Trial, trialsOf } from './trials.ts';

export interface Subject {
  scenario: Scenario;
  choice: Choice;
}

/** How many of the other fixes and shortcuts are played, and what chooses them. */
export interface Share {
  fraction: number;
  seed: number;
}

export interface Outcome {
  scenario: string;
  seed: number;
  faults: string[];
  kind: Trial['kind'];
  title: string;
  ok: boolean;
  seconds: number;
  problem?: string;
}

/** Trials in runs, each from one fresh deployment: the healthy app and the walk always, and a seeded share of the rest. */
export function chooseRuns({ scenario, choice }: Subject, { fraction, seed }: Share, shared = false): Trial[][] {
  const runs: Trial[][] = [];
  for (const trial of trialsOf(planOf(scenario, choice.seed, placeholderLocation))) {
    if (trial.follows) runs.at(-1)?.push(trial);
    else runs.push([trial]);
  }
  const optional = runs.filter(([first]) => first?.kind === 'fix' || first?.kind === 'shortcut');
  // A mystery's faults each have their other fixes and shortcuts proved in a scenario of their own.
  if (choice.faults !== undefined) return runs.filter((run) => !optional.includes(run));
  const draw = drawFrom(seed + 1);
  // Shortcuts reach for rights that a namespace does not give.
  const kept = optional.filter(
    ([first], index) =>
      !(shared && first?.kind === 'shortcut') && draw.number(`${scenario.id}/${index}`, 0, 0, 999) < fraction * 1000,
  );
  return runs.filter((run) => !optional.includes(run) || kept.includes(run));
}

/** Plays the trials through the same start, reset and verify that players use, on as many clusters as there are venues. */
export async function prove(
  subjects: Subject[],
  venues: DrillOptions[],
  share: Share,
  onOutcome: (outcome: Outcome) => void,
): Promise<Outcome[]> {
  const queue = subjects
    .flatMap((subject) =>
      chooseRuns(subject, share, venues[0]?.teamNamespace !== undefined).map((run) => ({ subject, run })),
    )
    .entries();
  const outcomes: Outcome[][] = [];
  const work = async (venue: DrillOptions) => {
    let running: Subject | undefined;
    for (const [index, { subject, run }] of queue) {
      outcomes[index] = await playRun(venue, subject, run, running === subject, onOutcome);
      running = subject;
    }
  };
  await Promise.all(venues.map(work));
  return outcomes.flat();
}

async function playRun(
  venue: DrillOptions,
  { scenario, choice }: Subject,
  run: Trial[],
  again: boolean,
  onOutcome: (outcome: Outcome) => void,
): Promise<Outcome[]> {
  const setUp = () => {
    if (run[0]?.kind === 'healthy') return startHealthy(venue, scenario, choice.seed);
    // Going through `reset` shows that it restores the outage, whatever the last trial did.
    return again && openLog(venue.directory) ? resetDrill(venue, scenario) : startDrill(venue, scenario, choice);
  };
  const faults = planOf(scenario, choice.seed, placeholderLocation).faults.map(({ id }) => id);
  const outcomes: Outcome[] = [];
  let drill: Promise<RunningDrill> | undefined;
  for (const { kind, title, play } of run) {
    const began = performance.now();
    drill ??= setUp();
    const problem = await drill.then(play).then(() => undefined, messageOf);
    const seconds = Math.round((performance.now() - began) / 100) / 10;
    const outcome = { scenario: scenario.id, seed: choice.seed, faults, kind, title, ok: !problem, seconds, problem };
    outcomes.push(outcome);
    onOutcome(outcome);
  }
  return outcomes;
}
