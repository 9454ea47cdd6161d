// The slow tests and the proofs that CI can choose from.

import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { asImported, distance, filesIn, usesIn } from './imports.ts';
import type { Job } from './plan.ts';

/** What each file takes with FAULTDRILL_TEST_SHARE=0.06, on two cores. A test fails if a file is missing there. */
export const testSeconds: Record<string, number> = JSON.parse(readFileSync('scripts/ci/seconds.json', 'utf8'));

/** With `npm test`, these use each command once for real, and judge a few generated changes. */
export const coreTests = [
  'adopt',
  'blindspot',
  'check',
  'exam',
  'gameday-access',
  'gameday-shared-duel',
  'mutations',
].map((name) => `long/${name}`);

/** These are proved on every commit. The first has all its fixes, shortcuts and cheats. */
export const coreScenarios = ['label-typo', 'stale-target-port', 'mutating-policy', 'hostpath-uid', 'ipv6-only-bind'];

/** A proof of the healthy app and the walk takes the first time, and a whole one the second. */
export const proofSeconds = { short: 70, whole: 320 };

export const npmTestSeconds = 640;

/** For both lanes together. With the set-up, that keeps a run below 40 minutes. */
export const budgetSeconds = 2 * 29 * 60;

export interface CiJob extends Job {
  /** The arguments of npm. */
  args: string[];
}

export function jobsFor(files: string[], scenarios: string[]): CiJob[] {
  const changed = files.map(asImported);
  const uses = usesIn(scenarios);
  const tests = Object.entries(testSeconds).map(([name, seconds]): CiJob => {
    const file = `test/${name}.test.ts`;
    return {
      ...{ name, seconds, args: ['run', `test:${dirname(name)}`, '--', file] },
      // The reliability tests keep every core busy on purpose, and a game day has several clusters and a browser.
      // On a busy machine, a mutation may get no verdict.
      isAlone: /^reliability\/|^long\/(gameday-|mutations)/.test(name),
      isCore: coreTests.includes(name),
      distance: distance([file], changed, uses),
    };
  });
  // Every proof uses the guards and the engine.
  const throughProve = distance(['src/cli/commands/prove.ts'], changed, uses) + 1;
  const faults = changed.filter((file) => file.startsWith('scenarios/_faults/'));
  const proofs = scenarios.map((id): CiJob => {
    const own = distance(filesIn(`scenarios/${id}`), changed, uses);
    const isWhole = own === 0 || distance(filesIn(`scenarios/${id}`), faults, uses) === 1 || id === coreScenarios[0];
    return {
      name: id,
      seconds: isWhole ? proofSeconds.whole : proofSeconds.short,
      args: ['run', 'faultdrill', '--', 'prove', id, ...(isWhole ? [] : ['--share', '0'])],
      isCore: coreScenarios.includes(id),
      distance: Math.min(own, throughProve),
    };
  });
  // Tests and proofs take turns, so that any stretch of the rotation has both.
  const place = (job: CiJob) =>
    tests.includes(job) ? tests.indexOf(job) / tests.length : proofs.indexOf(job) / proofs.length;
  return [...tests, ...proofs].sort((a, b) => place(a) - place(b));
}
