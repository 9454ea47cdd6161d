import type { FailureCode } from '../traffic/expected.ts';

/** The result of one check. */
export interface Observation {
  /** `unknown` means that the check could not be made. */
  status: 'pass' | 'fail' | 'unknown';
  /** What was seen, for a person to read. It names a symptom, never a cause. */
  evidence: string;
  /** Each way in which it failed, for a fault's `symptoms` and for other programs. */
  codes?: FailureCode[];
  /** Set it to false on a failure that does harm, although its guard is one for a `mitigation`. */
  mitigation?: boolean;
}

/** The check passed. */
export const pass = (evidence: string): Observation => ({ status: 'pass', evidence });
/** The check failed. */
export const fail = (evidence: string, ...codes: FailureCode[]): Observation => ({
  status: 'fail',
  evidence,
  ...(codes.length > 0 && { codes }),
});
/** The check could not be made. */
export const unknown = (evidence: string): Observation => ({ status: 'unknown', evidence });

/**
 * What a check gives during an outage: it passes, it fails in any way, it fails with one of these codes, or it fails
 * with evidence that matches a pattern.
 */
export type Symptom = 'passes' | 'fails' | FailureCode[] | RegExp;

export const isFailure = (symptom?: Symptom): boolean => symptom !== undefined && symptom !== 'passes';

/** Whether the observation is the failure that the symptom describes. */
export function shows(symptom: Symptom | undefined, { status, evidence, codes }: Observation): boolean {
  if (status !== 'fail') return false;
  // A user's own check may give only a sentence.
  if (Array.isArray(symptom)) return symptom.some((code) => (codes ?? evidence).includes(code));
  return symptom instanceof RegExp ? symptom.test(evidence) : symptom === 'fails';
}

/** Completes "The check fails". */
export const describeSymptom = (symptom?: Symptom): string =>
  symptom === 'fails' ? '' : ` with ${Array.isArray(symptom) ? symptom.join(' or ') : symptom}`;
