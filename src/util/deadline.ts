import { UsageProblem } from './problem.ts';

const maxScale = 100;

/** The number by which FAULTDRILL_TIMEOUT_SCALE multiplies every deadline. */
export function timeoutScale(text = process.env.FAULTDRILL_TIMEOUT_SCALE): number {
  const scale = Number(text?.trim() || 1);
  if (scale >= 1 && scale <= maxScale) return scale;
  throw new UsageProblem(
    `FAULTDRILL_TIMEOUT_SCALE is "${text}", but it must be a number from 1 to ${maxScale}.`,
    'Set it to a number such as 3 or 1.5, or unset it.',
  );
}

/** Multiplies a deadline by FAULTDRILL_TIMEOUT_SCALE. The unit stays the same. */
export const scaled = (deadline: number): number => Math.ceil(deadline * timeoutScale());

export const slowMachineAdvice =
  'On a slow machine, set FAULTDRILL_TIMEOUT_SCALE=3 to make every deadline three times as long.';
