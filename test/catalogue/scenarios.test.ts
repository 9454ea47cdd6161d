import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shows } from '../../src/api/observation.ts';
import { Catalogue } from '../../src/catalogue/catalogue.ts';
import { poolNames } from '../../src/catalogue/pools.ts';
import { tracksOf } from '../../src/catalogue/tracks.ts';
import { briefingOf, houseRules } from '../../src/drill/plan/briefing.ts';
import { commitsOf } from '../../src/drill/plan/commits.ts';
import { previewPlan } from '../../src/drill/plan/plan.ts';
import { hintsOf } from '../../src/drill/verify/hint.ts';
import { titleOf } from '../../src/kube/kinds.ts';
import { noReadyEndpoints } from '../../verifiers/replies.ts';
import { root } from '../support/cli.ts';
import { scenarios } from '../support/drills.ts';

/** All that a player reads without asking for a hint. `prove` adds the evidence that `verify` prints. */
function shown(plan) {
  const names = plan.objects.flatMap(({ metadata }) => [
    metadata.name,
    ...Object.entries({ ...metadata.labels, ...metadata.annotations }).flat(),
  ]);
  const own = plan.faults.flatMap(({ checks = [] }) => checks);
  // The house rules and the general guards are the same in every drill, so they point to no fault.
  const hidden = [...own, ...plan.checks.filter(({ id }) => plan.generalIds.includes(id))].filter(
    ({ kind }) => kind === 'guard',
  );
  const lines = plan.checks.filter((check) => !hidden.some(({ id }) => id === check.id)).map(({ title }) => title);
  const briefing = houseRules.reduce((text, rule) => text.replace(rule, ''), briefingOf(plan));
  return [plan.scenario.title, plan.params.namespace, briefing, ...names, ...lines];
}

const spoiled = (plan) =>
  shown(plan).filter((text) => plan.faults.some(({ id, spoilers }) => spoilers.test(text) || text.includes(id)));

test('every folder is a scenario, with a title of its own, in exactly one track', () => {
  const folders = readdirSync(join(root, 'scenarios')).filter((name) => !name.startsWith('_'));
  expect(scenarios.map(({ id }) => id).sort()).toEqual(folders.sort());
  expect(new Set(scenarios.map(({ title }) => title)).size).toBe(folders.length);
  expect(
    tracksOf(scenarios)
      .flatMap(({ steps }) => steps)
      .sort(),
  ).toEqual([...folders, 'mystery'].sort());
});

test("a briefing's goal names what fails, also where the app's own checks pass", () => {
  const goalOf = (id) =>
    /^Goal: .*/m.exec(
      briefingOf(
        previewPlan(
          scenarios.find((each) => each.id === id),
          0,
        ),
      ),
    )[0];
  expect(goalOf('stuck-cronjob')).toMatch(/This must hold too: The prices are less than three minutes old\.$/);
  expect(goalOf('label-typo')).toMatch(/every time\.$/);
});

test('no two faults have a hint with the same text, whatever the app is called', () => {
  const texts = new Map();
  for (const { faults, app } of scenarios.map((scenario) => previewPlan(scenario, 0)))
    for (const { id, hints } of faults)
      for (const { text } of hints) {
        const general = text.replaceAll(app.target.name, 'NAME');
        expect(texts.get(general) ?? id, text).toBe(id);
        texts.set(general, id);
      }
});

describe.each(scenarios)('$id', (scenario) => {
  const plans = [0, 1, 2, 3, 4, 5].map((seed) => previewPlan(scenario, seed));

  test('gives nothing away', () => expect(plans.flatMap(spoiled)).toEqual([]));

  test('has words that its own answer would trip', () => {
    for (const fault of plans[0].faults) expect([...hintsOf(fault), fault.lesson.cause].join()).toMatch(fault.spoilers);
  });

  test('varies between seeds', () => {
    const gist = ({ objects, faults }) => JSON.stringify([objects, faults.map(hintsOf)]);
    expect(new Set(plans.map(gist)).size).toBeGreaterThan(1);
  });

  test('has the objects that other faults bring, and names each symptom', () => {
    for (const { objects, faults } of plans) {
      expect(objects.map(titleOf)).toEqual(
        expect.arrayContaining([
          'ResourceQuota compute',
          'Service smtp',
          'Secret api-token',
          'RoleBinding read-settings',
        ]),
      );
      for (const { symptom, spoilers } of faults) expect(symptom).not.toMatch(spoilers);
    }
  });

  if (plans[0].app.repository)
    test('has commits that each change something, and the last is innocent', () => {
      for (const plan of plans) {
        const commits = commitsOf(plan);
        const contents = commits.map(({ objects }) => JSON.stringify(objects));
        expect(new Set(contents).size).toBe(commits.length);
        expect(commits.length).toBeGreaterThan(4);
        expect(plan.objects).toEqual(expect.arrayContaining(commits.at(-1).objects));
        expect(plan.revisions.map(({ change }) => change)).not.toContain(commits.at(-1).change);
        const ages = commits.map(({ hoursAgo }) => hoursAgo);
        expect(ages).toEqual(ages.toSorted((a, b) => b - a));
      }
    });

  test('names a check of its own for each shortcut', () => {
    const { faults, checks } = plans[0];
    const ids = checks.map(({ id }) => id);
    for (const { caughtBy } of faults.flatMap(({ shortcuts }) => shortcuts)) expect(ids).toContain(caughtBy);
  });
});

describe.each(poolNames(scenarios))('a mystery from pool %s', (pool) => {
  const mystery = (faults, seed, shared = false) =>
    new Catalogue(scenarios).select({ scenario: 'mystery', faults, seed, shared, pool }).scenario;

  test('draws at least 200 distinct combinations, each of as many faults as were asked for', () => {
    const seen = new Set();
    for (let seed = 0; seed < 600; seed += 1) {
      const count = 2 + (seed % 3);
      const ids = previewPlan(mystery(count, seed), seed).faults.map(({ id }) => id);
      expect(new Set(ids).size).toBe(count);
      seen.add(ids.join());
    }
    expect(seen.size).toBeGreaterThanOrEqual(200);
  });

  test('always has as many faults as were asked for, and never hides an empty Service behind a stray endpoint', () => {
    for (let seed = 0; seed < 600; seed += 1) {
      const count = 1 + (seed % 6);
      const { faults } = previewPlan(mystery(count, seed, seed >= 300), seed);
      expect(faults).toHaveLength(count);
      if (!faults.some(({ id }) => id === 'selector-too-wide')) continue;
      expect(faults.filter(({ symptoms }) => shows(symptoms.endpoints, noReadyEndpoints))).toEqual([]);
    }
  });

  test('has the same kinds and names of objects whatever was drawn', () => {
    for (let seed = 0; seed < 40; seed += 1) {
      const titles = [1, 3, 6].map((count) => previewPlan(mystery(count, seed), seed).objects.map(titleOf).sort());
      expect(titles.slice(1)).toEqual([titles[0], titles[0]]);
    }
  });

  test('reveals nothing, and lists the same checks whatever was drawn', () => {
    const plans = Array.from({ length: 60 }, (_each, seed) => previewPlan(mystery(1 + (seed % 6), seed), seed));
    expect(plans.flatMap(spoiled)).toEqual([]);
    const listed = ({ checks }) =>
      checks
        .filter(({ kind }) => kind !== 'guard')
        .map(({ id }) => id)
        .join();
    expect(new Set(plans.map(listed)).size).toBe(1);
  });
});
