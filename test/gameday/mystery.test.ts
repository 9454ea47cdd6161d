import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Catalogue } from '../../src/catalogue/catalogue.ts';
import { placeholderLocation, planOf } from '../../src/drill/plan/plan.ts';
import { readEventFile } from '../../src/gameday/event/file.ts';
import { roundSelector, selectAndRecord } from '../../src/gameday/event/round.ts';
import { loadState, saveState, stateFor } from '../../src/gameday/event/state.ts';
import { scratch } from '../support/cli.ts';
import { scenarios } from '../support/drills.ts';
import { released, releasedJson } from '../support/released.ts';

const select = roundSelector(new Catalogue(scenarios), { shared: false });

function read(...rounds) {
  const text = JSON.stringify({ name: 'Day', teams: ['Red'], rounds: rounds.map((each) => ({ minutes: 5, ...each })) });
  return readEventFile(join(scratch({ 'a.yaml': text }), 'a.yaml'), (round) => void select(round, 0));
}

test('a mystery draws from pool v1 unless the round names another', () => {
  const mystery = { scenario: 'mystery', faults: 3, seed: 7 };
  const { rounds } = stateFor(read(mystery, { ...mystery, pool: ' V1 ' }));
  const [unnamed, named] = selectAndRecord(rounds, select).map(({ choice }) => choice);
  expect([unnamed.pool, unnamed.drawn.length]).toEqual(['v1', 3]);
  expect(named).toEqual(unnamed);
});

test("a user's fault is drawn only by a round that names its pool", () => {
  const original = scenarios.find(({ id }) => id === 'label-typo');
  const own = { ...original, id: 'ours', mystery: { ...original.mystery, pool: 'platform' } };
  const selectOwn = roundSelector(new Catalogue(scenarios, [{ scenario: own, folder: '/ours' }]), { shared: false });
  const drawnFrom = (pool) =>
    Array.from({ length: 40 }, (_each, seed) => selectOwn({ scenario: 'mystery', faults: 3, pool }, seed).choice.drawn);
  expect(drawnFrom('platform').flat()).toContain('ours');
  expect(drawnFrom(undefined).flat()).not.toContain('ours');
});

test.each([
  [{ scenario: 'mystery', pool: 'v99' }, /a\.yaml:1: rounds\[0\].*There is no pool "v99"/],
  [{ scenario: 'label-typo', pool: 'v1' }, /a\.yaml:1: rounds\[0\].*Only a mystery takes a pool/],
])('the round %j is reported as a mistake in the file', (round, message) => {
  expect(() => read(round)).toThrow(message);
});

test("event.json keeps a mystery's faults in `drawn`, and a resumed event does not draw again", async () => {
  const [folder, file] = [scratch(), read({ scenario: 'mystery', faults: 2 }, { scenario: 'label-typo' })];
  const state = stateFor(file);
  const [{ choice }] = selectAndRecord(state.rounds, select);
  await saveState(folder, state);
  const { rounds } = JSON.parse(readFileSync(join(folder, 'event.json'), 'utf8')).record;
  expect([choice.drawn.length, ...rounds.map(({ drawn }) => drawn)]).toEqual([2, choice.drawn, undefined]);

  // Another seed stands in for a catalogue in which the same seed would draw other faults.
  const resumed = stateFor(file, loadState(folder));
  const [replayed] = selectAndRecord(resumed.rounds, (round, seed, drawn) => select(round, seed + 1, drawn));
  expect(replayed.choice.drawn).toEqual(choice.drawn);
});

test('an event.json of release 0fd2653, which has no `drawn`, gets the faults that the release drew', () => {
  const earlier = loadState(released('gameday/stored'));
  expect(earlier.rounds[0]).not.toHaveProperty('drawn');
  const { rounds } = stateFor(
    readEventFile(released('gameday/gameday.yaml'), () => {}),
    earlier,
  );
  const [{ scenario, choice }] = selectAndRecord(rounds, select);
  expect(rounds[0].drawn).toHaveLength(2);
  expect(planOf(scenario, choice.seed, placeholderLocation).faults.map(({ id }) => id)).toEqual(
    releasedJson('gameday/printed/facilitator.json').teams[0].answers.map(({ id }) => id),
  );
});
