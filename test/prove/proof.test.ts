import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { previewPlan } from '../../src/drill/plan/plan.ts';
import { chooseRuns, inShard } from '../../src/prove/choose.ts';
import { proofOf } from '../../src/prove/outcome.ts';
import { queueOf } from '../../src/prove/queue.ts';
import { runsOf } from '../../src/prove/trials.ts';
import { Untried } from '../../src/prove/untried.ts';
import { freshCli, scratch } from '../support/cli.ts';
import { contextOf } from '../support/context.ts';
import { planFor, scenarios } from '../support/drills.ts';

const selections = scenarios.map((scenario) => ({ scenario, choice: { scenario: scenario.id, seed: 0 } }));
const whole = { fraction: 1, seed: 0 };
const trialsIn = (parts) => parts.flatMap(({ runs }) => runs.flat());

describe('a proof of the catalogue', () => {
  const [all, alone] = [chooseRuns(selections, whole), selections.flatMap((each) => chooseRuns([each], whole))];

  test("has every fix, and every scenario's own shortcuts", () => {
    for (const part of all) {
      const { faults } = previewPlan(part.selection.scenario, 0);
      const own = faults.flatMap(({ fixes, shortcuts }) => [...fixes.slice(1), ...shortcuts]);
      const titles = trialsIn([part]).map(({ title }) => title);
      expect(own.filter(({ title }) => !titles.some((each) => each.endsWith(title)))).toEqual([]);
      expect(new Set(titles).size, 'the journal knows a trial by its title').toBe(titles.length);
    }
  });

  test('tries each cheat once for all that it can tell apart', () => {
    const cheats = (parts) => trialsIn(parts).flatMap(({ tellsApart }) => tellsApart ?? []);
    expect(cheats(all).sort()).toEqual([...new Set(cheats(alone))].sort());
    expect(cheats(all).length).toBeLessThan(cheats(alone).length / 4);
  });

  test("tries them again for each of a user's folders", () => {
    const parts = chooseRuns(
      ['a', 'b'].map((folder) => ({ ...selections[0], choice: { seed: 0, folder } })),
      whole,
    );
    expect(trialsIn([parts[1]]).length).toBe(trialsIn([parts[0]]).length);
  });

  test('has each run in one shard, and for one worker', () => {
    fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 9 }),
        fc.array(fc.nat(2), { minLength: 300, maxLength: 300 }),
        (count, workers) => {
          const taken = Array.from({ length: count }, (_each, index) => {
            const parts = inShard(all.slice(0, 20), { index: index + 1, count });
            const next = queueOf(parts.flatMap(({ selection, runs }) => runs.map((run) => ({ selection, run }))));
            const [last, runs] = [[], []];
            for (const worker of workers) {
              last[worker] = next(worker, last[worker]);
              if (!last[worker]) break;
              runs.push(last[worker].run);
            }
            return runs;
          }).flat();
          const wanted = all.slice(0, 20).flatMap(({ runs }) => runs);
          expect([taken.length, wanted.every((run) => taken.includes(run))]).toEqual([wanted.length, true]);
        },
      ),
      { numRuns: 20 },
    );
  });
});

test('a fix follows a restart with no reset only if that restart can lose nothing', () => {
  const firstBeforeFix = (id) => runsOf(planFor(id)).find((run) => run.some(({ kind }) => kind === 'solve'))[0].title;
  expect(firstBeforeFix('label-typo')).toBe('restart the pods');
  expect(firstBeforeFix('data-outside-volume')).toMatch(/^the last hint solves it/);
});

test('two trials of a scenario never have the same title, so that one cannot pass for the other', () => {
  const plan = planFor('label-typo');
  const [fault] = plan.faults;
  const shortcuts = [1, 2].map(() => ({ ...fault.shortcuts[0], title: 'scale to zero' }));
  const titles = runsOf({ ...plan, faults: [{ ...fault, shortcuts }] }).flatMap((run) => run.map(({ title }) => title));
  expect(titles.filter((title) => title.startsWith('scale to zero'))).toEqual([
    'scale to zero',
    'scale to zero (2)',
    'scale to zero (3)',
  ]);
});

test('a cheat that cannot be made is not tried, and does not count as refused', async () => {
  const plan = planFor('label-typo');
  const { play } = runsOf(plan)
    .flat()
    .find(({ title }) => title.includes('remove the readiness probe'));
  await expect(
    play({ plan, context: contextOf({ app: plan.app, change: ({ objects }) => objects.splice(0) }) }),
  ).rejects.toThrow(Untried);
  expect(proofOf({}, [{ kind: 'shortcut', ok: true, untried: 'It is gone.' }])).toMatchObject({
    ok: true,
    shortcutsRefused: 0,
  });
});

describe('prove --merge', () => {
  const trial = (fields) => ({
    scenario: 'a',
    seed: 0,
    faults: ['a'],
    kind: 'fix',
    title: 'Fix it',
    ways: [],
    ok: true,
    seconds: 2,
    ...fields,
  });
  const shard = (index, trials = [trial()], basis = {}) =>
    JSON.stringify(
      proofOf({ code: 'c', chosen: 'd', seed: 0, kubernetes: '1.34', refused: 0, ...basis }, trials, {
        index,
        count: 2,
      }),
    );
  const merge = async (texts, ...flags) => {
    const cwd = scratch({ ...texts });
    return { cwd, ...(await freshCli()(['prove', '--merge', ...Object.keys(texts), ...flags], { cwd })) };
  };

  test('adds the shards up, however they were saved, and writes JUnit', async () => {
    const failed = trial({
      kind: 'shortcut',
      title: '<b>\x1b[2J',
      ok: false,
      problem: 'expected broken\nbut "solved"',
    });
    const second = Buffer.from(
      `\ufeff${shard(2, [failed, trial({ kind: 'shortcut', untried: 'It is gone.' })])}\r\n`,
      'utf16le',
    );
    const { cwd, exitCode, stdout } = await merge([second, shard(1)], '--json', '--junit', 'proof.xml');
    expect([exitCode, JSON.parse(stdout)]).toMatchObject([1, { ok: false, fixesAccepted: 1, shortcutsRefused: 0 }]);
    const xml = readFileSync(join(cwd, 'proof.xml'), 'utf8');
    expect(xml).toContain('name="faultdrill prove" tests="3" failures="1" errors="0" skipped="1"');
    expect(xml).toMatch(/name="shortcut: &lt;b&gt;\P{Cc}+<failure type="shortcut" message="expected broken">/u);
  });

  test('exits as its shards did if a scenario could not be loaded', async () => {
    const exitCodeWith = async (refused) =>
      (await merge([1, 2].map((index) => shard(index, undefined, { refused })))).exitCode;
    expect([await exitCodeWith(0), await exitCodeWith(1)]).toEqual([0, 2]);
  });

  test.each([
    [[shard(1)], /missing: 2\/2/],
    [[shard(1), shard(1)], /both shard 1/],
    [[shard(1), shard(2, [], { code: 'x' })], /other code/],
    [[shard(1), shard(2, [], { seed: 1 })], /another seed/],
    [[shard(1), shard(2, [], { chosen: 'x' })], /other scenarios/],
    [[shard(1), ''], /1 is no result of a proof/],
    [[], /needs files/],
  ])('refuses what is not one whole proof (%#)', async (texts, message) => {
    expect(await merge(texts)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
  });
});
