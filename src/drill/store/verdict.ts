import type { Check } from '../../api/app.ts';
import type { Observation } from '../../api/observation.ts';
import { exit } from '../../util/problem.ts';

export type Verdict = 'solved' | 'workaround' | 'broken' | 'unknown';
export interface Result extends Check, Observation {
  /** Set if the status is `unknown` because code in a user's scenario threw. */
  scenarioError?: true;
  /** Set on a failure that took so long that a timeout may be behind it. */
  slow?: true;
}

export interface Report {
  status: Verdict;
  checks: Result[];
  /** When the rollout ended, if `verify` had to wait for one. */
  settledAt?: string;
}

/** The code of a check that would have failed, had the machine not been busy. */
export const busyCode = 'busy';

export function verdictOf(checks: Result[]): Verdict {
  const failed = checks.filter(({ status }) => status === 'fail');
  if (failed.some(({ kind }) => kind !== 'guard')) return 'broken';
  // Once a house rule is broken, it does not matter that the machine was too busy to judge another.
  const isOpen = ({ status, kind, codes }: Result) =>
    status === 'unknown' && !(failed.length > 0 && kind === 'guard' && codes?.includes(busyCode));
  // Without a traffic check, nothing shows that the drill is solved.
  if (checks.some(isOpen) || !checks.some(({ kind }) => kind === 'traffic')) return 'unknown';
  return failed.length > 0 ? 'workaround' : 'solved';
}

export const trafficFlows = ({ checks }: Report): boolean =>
  checks.every(({ kind, status }) => kind !== 'traffic' || status === 'pass');

/** The checks to show to a player. Until every path passes, a guard is shown only if it says why one fails. */
export function shownChecks({ checks }: Pick<Report, 'checks'>): Result[] {
  const pathsPass = checks.every(({ kind, status }) => kind === 'guard' || status === 'pass');
  return checks.filter(({ kind, status }) => pathsPass || kind !== 'guard' || status === 'fail');
}

/** A workaround that does no harm, and only leaves work to do. */
export const isMitigation = ({ status, checks }: Report): boolean =>
  status === 'workaround' && checks.every((check) => check.status !== 'fail' || check.mitigation);

const conclusions: Record<Verdict, string> = {
  solved: 'Real traffic gets through, and the fix will last.',
  workaround: 'Traffic flows, but a house rule is broken.',
  broken: 'Keep looking, or take a `hint`.',
  unknown: 'Some checks could not be completed. That does not mean that your fix is wrong.',
};

/** What a verdict means for the player. */
export const conclusionOf = (report: Report): string =>
  isMitigation(report)
    ? 'This is a good mitigation: traffic flows again. The failed lines say what is left to do. Once the drill is solved, the mitigation costs no points.'
    : conclusions[report.status];

export const reportOf = (checks: Result[]): Report => ({ status: verdictOf(checks), checks });

const exitStatuses: Record<Verdict, number> = {
  solved: exit.ok,
  workaround: exit.negative,
  broken: exit.negative,
  unknown: exit.environment,
};

export const exitFor = ({ status, checks }: Report): number =>
  checks.some(({ scenarioError }) => scenarioError) ? exit.usage : exitStatuses[status];
