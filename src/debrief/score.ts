import { sum } from '../util/sum.ts';
import { counted, someOf } from '../util/text.ts';

export type Outcome = 'solved' | 'workaround' | 'revealed' | 'unsolved';

export interface ScoreInput {
  outcome: Outcome;
  faults: number;
  /** The hints that the player took. `stage` is from 1 to 4, and `cost` is set if a game day overrides the default. */
  hints: { stage: number; cost?: number }[];
  /** The names of the changed objects that have no part in the fix. */
  unrelatedObjects: string[];
  /** The title of a healthy path that failed in a `verify`. */
  brokenPath?: string;
}

export interface Score {
  points: number;
  /** `why` explains the part in a sentence. */
  parts: { reason: string; points: number; why: string }[];
}

export const defaultHintCosts = [10, 10, 10, 30];
const lowest = 10;

export const scoreRule =
  'A solved drill starts at 100 points, and a workaround at 50. A drill that is unsolved, or that `solve` fixed, scores 0. ' +
  "Each of a fault's first three hints costs 10 points and the fourth costs 30, divided by the number of faults in the drill. " +
  'Each object that is left changed and has no part in the fix costs 5 points, up to 20 in total. Breaking a healthy path costs 10. ' +
  'Restarts, and changes that were undone, cost nothing. ' +
  'A solved drill or a workaround scores at least 10. Time is shown, but does not affect the score.';

/** For the briefing. A game day gives its own hint costs, which are not divided among the faults. */
export function whatCostsPoints(hintCosts?: number[]): string {
  const costs = (hintCosts ?? defaultHintCosts).join(', ').replace(/, (?=[^,]*$)/, ' and ');
  const rules = [
    'A solved drill gets 100 points. A workaround gets 50, until a reset or a `broken` verdict takes them back.',
    `The four hints for a fault cost ${costs}${hintCosts ? '' : ', divided by the number of faults'}.`,
    'An object that you leave changed, and that has no part in the fix, costs 5, up to 20.',
    'A `verify` that finds a healthy path broken costs 10, once.',
    'Time, restarts, `verify`, a mitigation on the way, and changes that you undo cost nothing.',
  ];
  return `Points\n${rules.map((rule) => `- ${rule}`).join('\n')}`;
}

const starts: Record<Outcome, [number, string]> = {
  solved: [100, 'The drill was solved.'],
  workaround: [50, 'Traffic flows, but the drill was not solved. Solving it gives the other 50.'],
  revealed: [0, 'The answer was shown before the drill was solved.'],
  unsolved: [0, 'Since the start or the last reset, the last verdict was neither `solved` nor `workaround`.'],
};

export function scoreOf({ outcome, faults, hints, unrelatedObjects, brokenPath }: ScoreInput): Score {
  const [points, why] = starts[outcome];
  const start = { reason: outcome, points, why };
  if (points === 0) return { points, parts: [start] };

  const costs = hints.map(({ stage, cost }) => cost ?? (defaultHintCosts[stage - 1] ?? 0) / Math.max(faults, 1));
  const each = hints.map(({ stage }, index) => `hint ${stage} cost ${Math.round((costs[index] ?? 0) * 10) / 10}`);
  const deductions = [
    {
      reason: 'hints',
      points: -Math.round(sum(costs)),
      why: `You took ${counted(hints.length, 'hint')}: ${each.join(', ')}.`,
    },
    {
      reason: 'unrelated changes',
      points: -Math.min(5 * unrelatedObjects.length, 20),
      why: `Each changed object that has no part in the fix costs 5, up to 20: ${someOf(unrelatedObjects, 10)}.`,
    },
    {
      reason: 'a healthy path broken',
      points: brokenPath === undefined ? 0 : -10,
      why: `This worked during the outage, and failed in a \`verify\` after your changes: ${brokenPath}.`,
    },
  ].filter((part) => part.points !== 0);
  const total = points + sum(deductions.map((part) => part.points));
  if (total < lowest) start.why += ` Whatever is deducted, it scores at least ${lowest}.`;
  return { points: Math.max(lowest, total), parts: [start, ...deductions] };
}

/** Such as "2", or "2 bought, 1 free". */
export const hintCounts = (all: number, free: number): string =>
  free > 0 ? `${all - free} bought, ${free} free` : String(all);

export const signed = (points: number): string => (points < 0 ? `−${-points}` : `+${points}`);

/** Such as "hints −20, unrelated changes −5", for where there is room for one line only. */
export const deductionsOf = (score: Score | null): string =>
  (score?.parts ?? [])
    .map(({ reason, points }) => ({ reason, points: reason === 'workaround' ? points - 100 : points }))
    .flatMap(({ reason, points }) => (points < 0 ? `${reason} ${signed(points)}` : []))
    .join(', ');
