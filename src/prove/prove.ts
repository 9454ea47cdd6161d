import type { DrillOptions } from '../drill/lifecycle/options.ts';
import { resetDrill } from '../drill/lifecycle/reset.ts';
import { startDrill, startHealthy } from '../drill/lifecycle/start.ts';
import { previewPlan } from '../drill/plan/plan.ts';
import { ScenarioError } from '../drill/plan/scenario-error.ts';
import type { RunningDrill } from '../drill/running.ts';
import { openLog } from '../drill/store/current.ts';
import { messageOf } from '../util/problem.ts';
import type { ScenarioRuns } from './choose.ts';
import type { DebriefFormats } from './full-score.ts';
import { isOf, type Journal } from './journal.ts';
import type { Mutated } from './mutations/play.ts';
import { stillSolved } from './mutations/play.ts';
import type { Outcome } from './outcome.ts';
import { person } from './player.ts';
import { queueOf, type Task } from './queue.ts';
import { inTurn } from './turns.ts';
import { Untried } from './untried.ts';

export interface Output {
  /** Each of these must work after every fix. */
  formats: DebriefFormats;
  /** Gets the outcomes that are taken from the journal. */
  onResume(outcomes: Outcome[]): void;
  onOutcome(outcome: Outcome): void;
}

/**
 * Plays the trials through the same start, reset and verify that players use, with one cluster for each worker. With
 * `resumes`, a run is not played if the journal says that all its trials have passed.
 */
export async function prove(
  parts: ScenarioRuns[],
  workers: DrillOptions[],
  { journal, resumes }: { journal: Journal; resumes?: boolean },
  output: Output,
): Promise<Outcome[]> {
  const tasks = parts.flatMap(({ selection, runs }) => {
    const earlier = resumes ? journal.read(selection.choice) : [];
    return runs.map((run) => ({ selection, run, outcomes: run.flatMap((trial) => earlier.find(isOf(trial)) ?? []) }));
  });
  const done = tasks.filter(({ run, outcomes }) => outcomes.filter(({ ok }) => ok).length === run.length);
  if (resumes) output.onResume(done.flatMap(({ outcomes }) => outcomes));
  const next = queueOf(tasks.filter((task) => !done.includes(task)));
  const work = async (options: DrillOptions, worker: number) => {
    const kept: Kept = {};
    for (let last: Task | undefined, task = next(worker); task; last = task, task = next(worker, task)) {
      const earlier = task.outcomes;
      task.outcomes = [];
      for await (const played of playRun(options, task, last?.selection === task.selection, kept, output.formats)) {
        const { problem, failedBefore = problem } = earlier.find(isOf(played)) ?? {};
        task.outcomes.push({ ...played, failedBefore });
        output.onOutcome({ ...played, failedBefore });
      }
      await journal.add(task.selection.choice, task.outcomes);
    }
  };
  await Promise.all(workers.map(work));
  return tasks.flatMap(({ outcomes }) => outcomes);
}

/** The drill that a worker has played last. */
interface Kept {
  drill?: RunningDrill;
}

async function* playRun(
  options: DrillOptions,
  { selection: { scenario, choice }, run }: Task,
  again: boolean,
  kept: Kept,
  formats: DebriefFormats,
): AsyncGenerator<Outcome> {
  const setUp = async () => {
    if (again && kept.drill && stillSolved.has(kept.drill)) return kept.drill;
    if (run[0]?.kind === 'healthy') return startHealthy(options, { scenario, choice });
    // Going through `reset` shows that it restores the outage, whatever the last trial did.
    return again && openLog(options.directory)
      ? resetDrill(options, { scenario, choice })
      : startDrill(options, { scenario, choice });
  };
  const faults = previewPlan(scenario, choice.seed).faults.map(({ id }) => id);
  let drill: Promise<RunningDrill> | undefined;
  for (const { kind, title, play } of run) {
    let [began, mutation] = [0, undefined as Mutated | undefined];
    const player = person(formats);
    const result = await inTurn(async () => {
      began = performance.now();
      drill ??= setUp();
      kept.drill = await drill;
      await play(kept.drill, player, (mutated) => (mutation = mutated));
    }).then(() => ({ ok: true }), resultOf);
    const seconds = Math.round((performance.now() - began) / 100) / 10;
    yield {
      scenario: scenario.id,
      seed: choice.seed,
      faults,
      kind,
      title,
      ways: [...player.ways],
      seconds,
      mutation,
      ...result,
    };
  }
}

function resultOf(error: unknown): Pick<Outcome, 'ok' | 'untried' | 'problem' | 'scenarioError'> {
  if (error instanceof Untried) return { ok: true, untried: error.message };
  return { ok: false, problem: messageOf(error), scenarioError: error instanceof ScenarioError || undefined };
}
