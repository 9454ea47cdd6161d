import type { Check, Observation } from '../../api/verifier.ts';
import { exit } from '../../util/problem.ts';

export type Verdict = 'solved' | 'workaround' | 'broken' | 'unknown';
export type Result = Check & Observation;

export interface Report {
  status: Verdict;
  checks: Result[];
}

export function verdictOf(checks: Result[]): Verdict {
  const failed = checks.filter(({ status }) => status === 'fail');
  if (failed.some(({ kind }) => kind !== 'guard')) return 'broken';
  // With no traffic check, nothing has been shown.
  if (checks.some(({ status }) => status === 'unknown') || !checks.some(({ kind }) => kind === 'traffic'))
    return 'unknown';
  return failed.length > 0 ? 'workaround' : 'solved';
}

export const reportOf = (checks: Result[]): Report => ({ status: verdictOf(checks), checks });

export const exitFor: Record<Verdict, number> = {
  solved: exit.ok,
  workaround: exit.negative,
  broken: exit.negative,
  unknown: exit.environment,
};
