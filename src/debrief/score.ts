export type Outcome = 'solved' | 'workaround' | 'revealed' | 'unsolved';

export interface ScoreInput {
  outcome: Outcome;
  faults: number;
  /** The hints that the player took. `stage` is from 1 to 4, and `cost` is set if a game day overrides the default. */
  hints: { stage: number; cost?: number }[];
  /** The number of changed objects that were not part of the fix. */
  unrelatedObjects: number;
  brokeHealthyPath: boolean;
}

export interface Score {
  points: number;
  parts: { reason: string; points: number }[];
}

export const defaultHintCosts = [10, 10, 10, 30];

export const scoreRule =
  'A solved drill starts at 100 points, and a workaround at 50. A drill that is unsolved, or that `solve` fixed, scores 0. ' +
  "Each of a fault's first three hints costs 10 points and the fourth costs 30, divided by the number of faults in the drill. " +
  'Each changed object that was not part of the fix costs 5 points, up to 20 in total. Breaking a healthy path costs 10. ' +
  'A solved drill or a workaround scores at least 10. Time is shown, but does not affect the score.';

export function scoreOf({ outcome, faults, hints, unrelatedObjects, brokeHealthyPath }: ScoreInput): Score {
  if (outcome === 'revealed' || outcome === 'unsolved') return { points: 0, parts: [{ reason: outcome, points: 0 }] };
  const hintCost = hints.reduce(
    (sum, { stage, cost }) => sum + (cost ?? (defaultHintCosts[stage - 1] ?? 0) / Math.max(faults, 1)),
    0,
  );
  const parts = [
    { reason: outcome, points: outcome === 'solved' ? 100 : 50 },
    { reason: 'hints', points: -Math.round(hintCost) },
    { reason: 'unrelated changes', points: -Math.min(5 * unrelatedObjects, 20) },
    { reason: 'a healthy path broken', points: brokeHealthyPath ? -10 : 0 },
  ].filter(({ points }) => points !== 0);
  return {
    points: Math.max(
      10,
      parts.reduce((sum, { points }) => sum + points, 0),
    ),
    parts,
  };
}
