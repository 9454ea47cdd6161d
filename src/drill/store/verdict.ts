import type { Check, Observation } from '../../api/app.ts';
import { exit } from '../../util/problem.ts';

export type Verdict = 'solved' | 'workaround' | 'broken' | 'unknown';
export interface Result extends Check, Observation {
  /** Set if the status is `unknown` because code in a user's scenario threw. */
  scenarioError?: true;
}

export interface Report {
  status: Verdict;
  checks: Result[];
}

export function verdictOf(checks: Result[]): Verdict {
  const failed = checks.filter(({ status }) => status === 'fail');
  if (failed.some(({ kind }) => kind !== 'guard')) return 'broken';
  // Without a traffic check, nothing shows that the drill is solved.
  if (checks.some(({ status }) => status === 'unknown') || !checks.some(({ kind }) => kind === 'traffic'))
    return 'unknown';
  return failed.length > 0 ? 'workaround' : 'solved';
}

export const reportOf = (checks: Result[]): Report => ({ status: verdictOf(checks), checks });

const exitStatuses: Record<Verdict, number> = {
  solved: exit.ok,
  workaround: exit.negative,
  broken: exit.negative,
  unknown: exit.environment,
};

export const exitFor = ({ status, checks }: Report): number =>
  checks.some(({ scenarioError }) => scenarioError) ? exit.usage : exitStatuses[status];
