import { describe, expect, test } from 'vitest';
import { scenarios } from '../../src/catalogue/built-in.ts';
import { mystery } from '../../src/catalogue/mystery.ts';
import { tracks } from '../../src/catalogue/tracks.ts';
import { briefingOf } from '../../src/drill/plan/briefing.ts';
import { placeholderLocation, planOf } from '../../src/drill/plan/plan.ts';
import { hintsOf } from '../../src/drill/verify/hint.ts';

/** All that a player reads without asking for a hint. `prove` adds the evidence that `verify` prints. */
function shown(plan) {
  const names = plan.objects.flatMap(({ metadata }) => [
    metadata.name,
    ...Object.entries({ ...metadata.labels, ...metadata.annotations }).flat(),
  ]);
  const own = plan.faults.flatMap(({ checks = [] }) => checks);
  const lines = plan.checks.filter((check) => check.kind !== 'guard' || !own.includes(check)).map(({ title }) => title);
  return [plan.scenario.title, plan.params.namespace, briefingOf(plan), ...names, ...lines];
}

const spoiled = (plan) =>
  shown(plan).filter((text) => plan.faults.some(({ id, spoilers }) => spoilers.test(text) || text.includes(id)));

test('there are 30 scenarios, each in one track, with titles of their own', () => {
  expect(new Set(scenarios.map(({ title }) => title)).size).toBe(30);
  expect(tracks.flatMap(({ steps }) => steps).sort()).toEqual([...scenarios.map(({ id }) => id), 'mystery'].sort());
});

describe.each(scenarios)('$id', (scenario) => {
  const plans = [0, 1, 2, 3, 4, 5].map((seed) => planOf(scenario, seed, placeholderLocation));

  test('gives nothing away', () => expect(plans.flatMap(spoiled)).toEqual([]));

  test('has words that its own answer would trip', () => {
    for (const fault of plans[0].faults) expect([...hintsOf(fault), fault.lesson.cause].join()).toMatch(fault.spoilers);
  });

  test('is the same for one seed, and varies between seeds', () => {
    const gist = ({ objects, faults }) => JSON.stringify([objects, faults.map(hintsOf)]);
    expect(gist(planOf(scenario, 3, placeholderLocation))).toBe(gist(plans[3]));
    expect(new Set(plans.map(gist)).size).toBeGreaterThan(1);
  });

  test('names a check of its own for each shortcut', () => {
    const { faults, checks } = plans[0];
    const ids = checks.map(({ id }) => id);
    for (const { caughtBy } of faults.flatMap(({ shortcuts }) => shortcuts)) expect(ids).toContain(caughtBy);
  });
});

describe('mystery', () => {
  test('draws at least 200 distinct combinations, each of as many faults as were asked for', () => {
    const seen = new Set();
    for (let seed = 0; seed < 600; seed += 1) {
      const count = 2 + (seed % 3);
      const { faults } = mystery(count, seed);
      expect(new Set(faults).size).toBe(count);
      expect(mystery(count, seed).faults).toEqual(faults);
      seen.add(faults.map(({ name }) => name).join());
    }
    expect(seen.size).toBeGreaterThanOrEqual(200);
  });

  test('always has as many faults as were asked for, and never hides an empty Service behind a stray endpoint', () => {
    for (let seed = 0; seed < 600; seed += 1) {
      const count = 1 + (seed % 6);
      const { faults } = planOf(mystery(count, seed, seed >= 300), seed, placeholderLocation);
      expect(faults).toHaveLength(count);
      if (!faults.some(({ id }) => id === 'selector-too-wide')) continue;
      expect(faults.filter(({ symptoms }) => /no ready/.test(String(symptoms.endpoints)))).toEqual([]);
    }
  });

  test('reveals nothing, and lists the same checks whatever was drawn', () => {
    const plans = Array.from({ length: 60 }, (_each, seed) =>
      planOf(mystery(1 + (seed % 6), seed), seed, placeholderLocation),
    );
    expect(plans.flatMap(spoiled)).toEqual([]);
    const listed = ({ checks }) =>
      checks
        .filter(({ kind }) => kind !== 'guard')
        .map(({ id }) => id)
        .join();
    expect(new Set(plans.map(listed)).size).toBe(1);
  });
});
