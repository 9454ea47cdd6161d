export type Outcome = 'solved' | 'workaround' | 'revealed' | 'unsolved';

export interface Conduct {
  outcome: Outcome;
  faults: number;
  /** Each hint taken: its stage, from 1 to 4, and its cost where a game day set one. */
  hints: { stage: number; cost?: number }[];
  /** How many objects were changed that had nothing to do with the fix. */
  unrelatedObjects: number;
  brokeHealthyPath: boolean;
}

export interface Score {
  points: number;
  parts: { reason: string; points: number }[];
}

export const usualHintCosts = [10, 10, 10, 30];

export const scoreRule =
  'A solved drill starts at 100 and a workaround at 50; one that is unsolved, or solved by `solve`, scores 0. ' +
  "Each of a fault's first three hints costs 10 and its fourth 30, divided by the number of faults in the drill. " +
  'Each object changed that had nothing to do with the fix costs 5, up to 20, and breaking a path that was healthy costs 10. ' +
  'A fix never scores under 10. Time is shown, and costs nothing.';

export function scoreOf({ outcome, faults, hints, unrelatedObjects, brokeHealthyPath }: Conduct): Score {
  if (outcome === 'revealed' || outcome === 'unsolved') return { points: 0, parts: [{ reason: outcome, points: 0 }] };
  const hintCost = hints.reduce(
    (sum, { stage, cost }) => sum + (cost ?? (usualHintCosts[stage - 1] ?? 0) / Math.max(faults, 1)),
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
