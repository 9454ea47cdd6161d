// The slow tests and the proofs that CI can choose from.
import { dirname } from 'node:path';
import { distance, filesIn, usesIn } from './imports.ts';
import type { Job } from './plan.ts';

/** What each file takes with FAULTDRILL_TEST_SHARE=0.06, on two cores. A test fails if a file is missing here. */
export const testSeconds: Record<string, number> = {
  'host/first-run': 100,
  'long/abilities': 100,
  'long/adopt-safely': 100,
  'long/adopt': 100,
  'long/authoring': 100,
  'long/blindspot': 100,
  'long/by-hand': 100,
  'long/check-shapes': 100,
  'long/check': 100,
  'long/dns': 100,
  'long/exam': 100,
  'long/gameday-access': 100,
  'long/gameday-browser': 100,
  'long/gameday-by-hand': 100,
  'long/gameday-duel': 100,
  'long/gameday-pages': 100,
  'long/gameday-released': 100,
  'long/gameday-shared-duel': 100,
  'long/gameday-shared': 100,
  'long/host': 100,
  'long/install': 100,
  'long/layers': 100,
  'long/mentor': 100,
  'long/mistakes': 100,
  'long/nodes-in-game-day': 100,
  'long/nodes': 100,
  'long/nothing-lost': 100,
  'long/on-node': 100,
  'long/other-shapes': 100,
  'long/over-time': 100,
  'long/pasted-secrets': 100,
  'long/pipeline': 100,
  'long/play': 100,
  'long/real-node': 100,
  'long/recovery': 100,
  'long/released': 100,
  'long/stand-in': 100,
  'long/stand-ins': 100,
  'long/taken-port': 100,
  'reliability/damage': 100,
  'reliability/endurance': 100,
  'reliability/interruptions': 100,
  'reliability/long-commands': 100,
};

/** With `npm test`, these use each command once for real. */
export const coreTests = ['adopt', 'blindspot', 'check', 'exam', 'gameday-access', 'gameday-duel'].map(
  (name) => `long/${name}`,
);

/** These are proved on every commit. The first has all its fixes, shortcuts and cheats. */
export const coreScenarios = ['label-typo', 'stale-target-port', 'mutating-policy', 'hostpath-uid', 'ipv6-only-bind'];

/** A proof of the healthy app and the walk takes the first time, and a whole one the second. */
export const proofSeconds = { short: 70, whole: 280 };

export const npmTestSeconds = 520;

/** For both lanes together. With the set-up, that keeps a run below 40 minutes. */
export const budgetSeconds = 2 * 31 * 60;

export interface CiJob extends Job {
  /** The arguments of npm. */
  args: string[];
}

export function jobsFor(changed: string[], scenarios: string[]): CiJob[] {
  const uses = usesIn(scenarios);
  const tests = Object.entries(testSeconds).map(([name, seconds]): CiJob => {
    const file = `test/${name}.test.ts`;
    return {
      ...{ name, seconds, args: ['run', `test:${dirname(name)}`, '--', file] },
      // The reliability tests keep every core busy on purpose, and a game day has several clusters and a browser.
      isAlone: /^reliability\/|^long\/gameday-/.test(name),
      isCore: coreTests.includes(name),
      distance: distance([file], changed, uses),
    };
  });
  const proofs = scenarios.flatMap((id): CiJob[] => {
    const own = distance(filesIn(`scenarios/${id}`), changed, uses);
    const job = (size: keyof typeof proofSeconds, more: Pick<Job, 'isCore' | 'distance'>) => ({
      ...{ name: id, seconds: proofSeconds[size], ...more },
      args: ['run', 'faultdrill', '--', 'prove', id, ...(size === 'short' ? ['--share', '0'] : [])],
    });
    // Every proof uses the guards and the engine.
    const closest = Math.min(own, distance(['src/cli/commands/prove.ts'], changed, uses) + 1);
    const size = own === 0 || id === coreScenarios[0] ? 'whole' : 'short';
    return [job(size, { isCore: coreScenarios.includes(id), distance: closest })];
  });
  // Tests and proofs take turns, so that any stretch of the rotation has both.
  const place = (job: CiJob) =>
    tests.includes(job) ? tests.indexOf(job) / tests.length : proofs.indexOf(job) / proofs.length;
  return [...tests, ...proofs].sort((a, b) => place(a) - place(b));
}
