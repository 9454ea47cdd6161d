import { unendedLog } from '../drill/current.ts';
import type { Choice } from '../drill/events.ts';
import { type Place, planOf } from '../drill/plan.ts';
import { resetDrill, startDrill, startHealthy, type Venue } from '../drill/start.ts';
import { drawFrom } from '../kit/draw.ts';
import { messageOf } from '../kit/problem.ts';
import type { Scenario } from '../kit/scenario.ts';
import { type Trial, trialsOf } from './trials.ts';

export interface Subject {
  scenario: Scenario;
  choice: Choice;
}

export interface Outcome {
  scenario: string;
  seed: number;
  kind: Trial['kind'];
  title: string;
  ok: boolean;
  seconds: number;
  problem?: string;
}

/** Good enough to work a plan out with, where nothing will be deployed. */
export const nowhere: Place = {
  images: { app: 'app', toolbox: 'toolbox', ingress: 'ingress' },
  hostPort: 30000,
  workspace: 'workspace',
};

/** The healthy app and the walk always; of the other trials, a seeded share from 0 to 1. */
export function chooseTrials({ scenario, choice }: Subject, share: number): Trial[] {
  const all = trialsOf(planOf(scenario, choice.seed, nowhere));
  const optional = all.filter(({ kind }) => kind === 'fix' || kind === 'shortcut');
  const kept = drawFrom(choice.seed)
    .shuffle(scenario.id, optional)
    .slice(0, Math.ceil(optional.length * share));
  return all.filter((trial) => !optional.includes(trial) || kept.includes(trial));
}

/** Plays the trials through the same start, reset and verify that players use, on as many clusters as there are venues. */
export async function prove(
  subjects: Subject[],
  venues: Venue[],
  share: number,
  onOutcome: (outcome: Outcome) => void,
): Promise<Outcome[]> {
  const queue = subjects
    .flatMap((subject) => chooseTrials(subject, share).map((trial) => ({ subject, trial })))
    .entries();
  const outcomes: Outcome[] = [];
  const work = async (venue: Venue) => {
    let running: Subject | undefined;
    for (const [index, { subject, trial }] of queue) {
      const outcome = await attempt(venue, subject, trial, running === subject);
      running = subject;
      outcomes[index] = outcome;
      onOutcome(outcome);
    }
  };
  await Promise.all(venues.map(work));
  return outcomes;
}

async function attempt(venue: Venue, { scenario, choice }: Subject, trial: Trial, again: boolean): Promise<Outcome> {
  const began = performance.now();
  const setUp = () => {
    if (trial.kind === 'healthy') return startHealthy(venue, scenario, choice.seed);
    // Going through `reset` shows that it restores the outage, whatever the last trial did.
    return again && unendedLog(venue.slot) ? resetDrill(venue, scenario) : startDrill(venue, scenario, choice);
  };
  const problem = await setUp()
    .then(trial.play)
    .then(() => undefined, messageOf);
  const seconds = Math.round((performance.now() - began) / 100) / 10;
  return {
    scenario: scenario.id,
    seed: choice.seed,
    kind: trial.kind,
    title: trial.title,
    ok: !problem,
    seconds,
    problem,
  };
}
