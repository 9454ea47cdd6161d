import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { filesIn } from '../../scripts/ci/imports.ts';
import { budgetSeconds, jobsFor, npmTestSeconds, testSeconds } from '../../scripts/ci/jobs.ts';
import { costOf, planCi } from '../../scripts/ci/plan.ts';
import { sum } from '../../src/util/sum.ts';
import { scenarios } from '../support/drills.ts';

const ids = scenarios.map(({ id }) => id);
const planFor = (changed, turn = 0) => planCi(jobsFor(changed, ids), budgetSeconds - npmTestSeconds, turn);
const names = (jobs) => jobs.map(({ name }) => name);

test('every slow test has its time', () => {
  const files = ['long', 'host', 'reliability'].flatMap((folder) => filesIn(`test/${folder}`));
  expect(
    Object.keys(testSeconds)
      .map((name) => `test/${name}.test.ts`)
      .sort(),
  ).toEqual(files.filter((file) => file.endsWith('.test.ts')).sort());
});

test('the core always runs, the time is kept, and no affected job is left out in silence', () => {
  const job = fc.record({
    seconds: fc.integer({ min: 1, max: 400 }),
    isAlone: fc.boolean(),
    distance: fc.constantFrom(0, 1, 5, Infinity),
  });
  fc.assert(
    fc.property(fc.array(job, { maxLength: 30 }), fc.nat(), (others, turn) => {
      const fixed = { seconds: 100, isCore: true, distance: Infinity };
      const { core, affected, rotating, leftOut } = planCi([fixed, ...others], 1000, turn);
      expect(core).toEqual([fixed]);
      expect(sum([...core, ...affected, ...rotating].map(costOf))).toBeLessThanOrEqual(1000);
      expect(new Set([...affected, ...leftOut])).toEqual(new Set(others.filter(({ distance }) => distance < Infinity)));
      // A job is left out only for jobs that are at least as close to the change.
      for (const each of leftOut) {
        const before = affected.filter(({ distance }) => distance <= each.distance);
        expect(sum([fixed, ...before, each].map(costOf))).toBeGreaterThan(1000);
      }
    }),
  );
});

test('the rotation reaches every test and scenario', () => {
  const jobs = jobsFor([], ids);
  const played = jobs.flatMap((_job, turn) => Object.values(planCi(jobs, budgetSeconds - npmTestSeconds, turn)).flat());
  expect(new Set(played)).toEqual(new Set(jobs));
});

describe('a change', () => {
  test.each([
    ['scenarios/volume-full/fault.ts', 'volume-full'],
    ['scenarios/_faults/probes.ts', 'wrong-readiness-probe'],
    ['verifiers/over-time/drain.ts', 'budget-blocks-drain'],
    ['src/staging/hook/manifests.ts', 'long/pipeline'],
    ['test/long/dns.test.ts', 'long/dns'],
  ])('of %s adds %s', (file, name) => expect(names(planFor([file]).affected)).toContain(name));

  test.each([
    'scenarios/_apps/bookshop/api.yaml',
    'verifiers/guards/lasting.ts',
    'src/workload/api/main.ts',
    'src/cluster/supplies/embedded/files/node/etc/default/kubelet',
    'package-lock.json',
  ])('of %s affects the scenarios that use it', (file) => {
    const { affected, leftOut } = planFor([file]);
    expect(names([...affected, ...leftOut])).toContain('oom-killed');
  });

  test.each([
    ['scenarios/volume-full/fault.ts', 'volume-full'],
    ['scenarios/_faults/hidden-port.ts', 'hidden-port'],
    ['scenarios/_faults/probes.ts', 'wrong-readiness-probe'],
  ])('of %s plays every fix and shortcut of %s', (file, id) =>
    expect(jobsFor([file], ids).find(({ name }) => name === id).args).not.toContain('--share'),
  );

  test('of the manual affects nothing', () => {
    expect(planFor(['docs/check.md'])).toMatchObject({ affected: [], leftOut: [] });
  });
});
