import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { DrillEvent, Started } from '../drill/store/events.ts';
import { DrillLog } from '../drill/store/log.ts';
import { messageOf, Problem, UsageProblem } from '../util/problem.ts';
import type { AnswerSeen } from './answers-seen.ts';
import { type Debrief, debriefOf } from './debrief.ts';
import { summarizeLogs } from './history-index.ts';
import { deductionsOf } from './score.ts';

export type PlayedDrill = Pick<
  Debrief,
  | 'id'
  | 'scenario'
  | 'title'
  | 'seed'
  | 'faults'
  | 'startedAt'
  | 'outcome'
  | 'hintsUsed'
  | 'solvedSeconds'
  | 'diagnosis'
> & {
  score: number | null;
  /** Such as "hints −20". */
  deductions: string;
  topics: string[];
  /** The true cause, once the drill is over. */
  cause: string | null;
  /** The id of the exam that it was a question of. */
  exam: string | null;
  /** Set if the player had seen the answer of this scenario before they finished, and says whether it was this seed's. */
  afterAnswer: 'same seed' | 'other seed' | null;
};

type Shared = Pick<
  PlayedDrill,
  'scenario' | 'title' | 'faults' | 'outcome' | 'hintsUsed' | 'score' | 'deductions' | 'topics' | 'cause' | 'exam'
>;
type Own = [
  seed: number,
  startedAt: string,
  solvedSeconds: number | null,
  diagnosis: string | null,
  /** When it was solved or stopped. It is null while the drill runs. */
  endedAt: string | null,
  /** When the drill itself showed its answer: by the last hint, by `solve`, or by being solved. */
  shownAt: string | null,
  drawn: string[] | null,
];

/**
 * Every drill whose outage was confirmed, oldest first. An unreadable log is reported, and the others are still read.
 * A running drill whose id is hidden is left out.
 */
export function readHistory(folder: string, seen: AnswerSeen[] = []): { drills: PlayedDrill[]; problems: Problem[] } {
  const problems: Problem[] = [];
  const summarize = (name: string) => {
    const log = new DrillLog(join(folder, name));
    try {
      return summaryOf(log.read());
    } catch (error) {
      problems.push(unreadable(log, error));
      return undefined;
    }
  };
  const attempts = existsSync(folder) ? summarizeLogs(folder, summarize) : [];
  const answers = new FirstAnswers();
  const idOf = (name: string) => name.slice(0, -'.jsonl'.length);
  const draws = new Map<string, string[]>();
  for (const { name, shared, own } of attempts) {
    const [seed, , , , , shownAt, drawn] = own;
    if (drawn) draws.set(idOf(name), drawn);
    if (shownAt)
      answers.add({ id: idOf(name), scenario: shared.scenario, seed, drawn: drawn ?? undefined, at: shownAt });
  }
  for (const answer of seen) answers.add({ ...answer, drawn: answer.drawn ?? draws.get(answer.id) });

  const drills = attempts
    .filter(({ shared }) => shared.scenario !== '')
    .map(({ name, shared, own }): PlayedDrill => {
      const { scenario, title, faults, outcome, hintsUsed, score, deductions, topics, exam, cause } = shared;
      const [id, [seed, startedAt, solvedSeconds, diagnosis, endedAt]] = [idOf(name), own];
      const afterAnswer = answers.before({ id, scenario, seed, drawn: draws.get(id) }, endedAt);
      // biome-ignore format: one line for each of these would say no more.
      return { id, scenario, title, seed, faults, startedAt, outcome, hintsUsed, solvedSeconds, score,
        deductions, topics, diagnosis, exam, cause, afterAnswer };
    });
  return {
    drills: drills.sort((a, b) => Number(a.startedAt > b.startedAt) - Number(a.startedAt < b.startedAt)),
    problems,
  };
}

const unreadable = ({ file }: DrillLog, error: unknown): Problem =>
  error instanceof Problem
    ? error
    : new UsageProblem(`${file} cannot be read: ${messageOf(error)}.`, 'Move it out of that folder.');

const lastHint = 4;

function summaryOf(events: [Started & DrillEvent, ...DrillEvent[]]): { shared: Shared; own: Own } {
  const { scenario, title, seed, faults, startedAt, outcome, hintsUsed, solvedSeconds, diagnosis, score, layers } =
    debriefOf('', events);
  const [{ topics = [], exam = null, drawn = null }] = events;
  const firstAt = (test: (event: DrillEvent) => boolean) =>
    events.find(
      (event) => (event.type === 'verified' && event.status === 'solved') || event.type === 'revealed' || test(event),
    )?.at ?? null;
  const endedAt = firstAt(({ type }) => type === 'stopped');
  const shownAt = firstAt((event) => event.type === 'hint' && event.stage === lastHint);
  return {
    shared: {
      scenario: events.some(({ type }) => type === 'ready') ? scenario : '',
      ...{ title, faults, outcome, hintsUsed, topics, exam },
      score: score?.points ?? null,
      deductions: deductionsOf(score),
      cause: layers.map(({ lesson }) => lesson.cause).join(' ') || null,
    },
    own: [seed, startedAt, solvedSeconds, diagnosis, endedAt, shownAt, drawn],
  };
}

/** One seed gives a mystery other faults from another pool, or when it has another number of them. */
const variantOf = ({ seed, drawn = [] }: Pick<AnswerSeen, 'seed' | 'drawn'>): string => `${seed} ${drawn}`;

/** When each answer was first seen. Two drills are kept for each, because a drill's own answer does not count. */
class FirstAnswers {
  readonly #byScenario = new Map<string, Map<string, AnswerSeen[]>>();

  add(answer: AnswerSeen): void {
    const bySeed = this.#byScenario.get(answer.scenario) ?? new Map<string, AnswerSeen[]>();
    this.#byScenario.set(answer.scenario, bySeed);
    for (const key of [variantOf(answer), 'any']) {
      const known = bySeed.get(key);
      if (!known) bySeed.set(key, [answer]);
      else if (!known[1] || answer.at < known[1].at) {
        const [first = answer, ...later] = [...known, answer].sort((a, b) => (a.at < b.at ? -1 : 1));
        bySeed.set(key, [first, ...later.filter(({ id }) => id !== first.id).slice(0, 1)]);
      }
    }
  }

  before(drill: Omit<AnswerSeen, 'at'>, endedAt: string | null): PlayedDrill['afterAnswer'] {
    const { id, scenario } = drill;
    const isBefore = (key: string) => {
      const first = this.#byScenario
        .get(scenario)
        ?.get(key)
        ?.find((answer) => answer.id !== id);
      return first !== undefined && (endedAt === null || first.at < endedAt);
    };
    if (isBefore(variantOf(drill))) return 'same seed';
    // The seed of a mystery chooses its faults, so another seed has another answer.
    return !/(^|-)mystery$/.test(scenario) && isBefore('any') ? 'other seed' : null;
  }
}
