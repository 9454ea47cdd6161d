const points = { leastIfSolved: 20, mostIfSolved: 100, ifProved: 70 };

export const proveMinutes = 5;

export const duelRules = `Points for a break
- The best break is hard and fair: the fixers solve it, but only just in time. A break that they solve earns ${points.leastIfSolved} points at once, rising to ${points.mostIfSolved} in the last second.
- If they do not solve it, you get ${proveMinutes} minutes to mend it yourselves. That earns ${points.ifProved} points. If you cannot, it earns none.
- If you hand in nothing, the fixers get a drawn fault, and you earn nothing for it.
- Your points for fixing another team's break are added to these.`;

export interface BreakResult {
  isDrawn: boolean;
  /** The share of their time after which the fixers solved it. */
  solvedAfter?: number;
  isProved: boolean;
}

export function breakPoints({ isDrawn, solvedAfter, isProved }: BreakResult): { points: number; why: string } {
  if (isDrawn) return { points: 0, why: 'The fixers got a drawn fault.' };
  if (solvedAfter !== undefined) {
    const share = Math.min(solvedAfter, 1);
    return {
      points: Math.round(points.leastIfSolved + (points.mostIfSolved - points.leastIfSolved) * share),
      why: `The fixers solved the break after ${Math.round(100 * share)}% of their time.`,
    };
  }
  return isProved
    ? { points: points.ifProved, why: 'The fixers did not solve the break, and the breakers mended it.' }
    : { points: 0, why: 'Neither the fixers nor the breakers have mended the break.' };
}
