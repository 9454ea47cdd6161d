import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { addableFaults } from '../../src/catalogue/addable.ts';
import { paramsOf, placeholderLocation, planOf } from '../../src/drill/plan/plan.ts';
import { readEventFile } from '../../src/gameday/event/file.ts';
import { stateFor } from '../../src/gameday/event/state.ts';
import { addressFrom } from '../../src/gameday/web/address.ts';
import { cliWith, scratch } from '../support/cli.ts';
import { scenarios } from '../support/drills.ts';

const valid =
  'name: Day\nteams:\n  - Red\n  - 007\nrounds:\n  - scenario: label-typo\n    minutes: 90\n    hintCosts: [1, 2, 3, 4]\n';
const read = (text) => readEventFile(join(scratch({ 'a.yaml': text }), 'a.yaml'), () => {});

test.each([
  valid,
  `\ufeff${valid.replaceAll('\n', '\r\n')}`,
  `Our game day\n---\n${valid}---\n`,
  valid.replace('teams', 'Teams').replace('hintCosts', 'hint_costs'),
  valid.replaceAll(': ', ':\u00a0'),
  valid.replace('- Red', '- name: " Red "'),
  ...['"90"', '90 min', '1h30m', '1.5 Hours'].map((time) => valid.replace('90', time)),
])('common ways to write the file give the same event: %j', (text) => {
  expect(read(text)).toEqual({
    name: 'Day',
    teams: ['Red', '007'],
    rounds: [{ scenario: 'label-typo', minutes: 90, hintCosts: [1, 2, 3, 4] }],
  });
});

test.each([
  ['label-typo', 'lable-typo', /:6: .*Did you mean "label-typo"/],
  ['007', 'RED', /:4: .*already a team called "Red"/],
  ...['soon', '1:30', '0', '-5'].map((time) => ['90', time, /:7: .*is not a time/]),
  ['90', '0.0001', /:7: .*less than 3 seconds/],
  ...['\u200b\u200d', '\u3164', '\u2800 \u2060'].map((name) => ['Red', name, /:3: .*only invisible characters/]),
  ['007', 'R\u200bed', /:4: .*already a team called "Red"/],
  ['hintCosts', 'hints', /:8: .*"hints" is not a known key/],
  ['    minutes: 90\n', '', /:6: .*minutes: is missing/],
  ['name: Day', 'Our day\nname: Day', /:1: not YAML/],
  ['label-typo', 'dropped-packets', /:6: .*needs root on a node/],
])('replacing %j with %j is reported with its line, and nothing is created', async (from, to, message) => {
  const [cwd, home] = [scratch({ 'a.yaml': valid.replace(from, to) }), scratch()];
  const { exitCode, stderr } = await cliWith({ FAULTDRILL_HOME: home })(
    'gameday a.yaml --context staging --kubeconfig absent',
    { cwd },
  );
  expect(stderr).toMatch(message);
  expect([exitCode, readdirSync(home)]).toEqual([2, []]);
});

test('a duel has ten minutes to break, unless the file says otherwise', () => {
  const roundOf = (keys) => read(`name: Day\nteams: [A, B]\nrounds: [{ ${keys}, minutes: 20 }]`).rounds[0];
  expect(roundOf('duel: Shop')).toMatchObject({ duel: 'shop', breakMinutes: 10, minutes: 20 });
  expect(roundOf('duel: shop, break_minutes: 5 min').breakMinutes).toBe(5);
  expect(() => roundOf('duel: shop, scenario: label-typo')).toThrow('cannot be in a duel');
  expect(() => roundOf('scenario: label-typo, breakMinutes: 5')).toThrow('only for a duel');
});

describe('`gameday check`', () => {
  async function check(text, flags = '') {
    const [cwd, home] = [scratch({ 'a.yaml': text }), scratch()];
    const result = await cliWith({ FAULTDRILL_HOME: home })(`gameday check a.yaml${flags}`, { cwd });
    expect([readdirSync(home), readdirSync(cwd)]).toEqual([[], ['a.yaml']]);
    return result;
  }
  const duel = valid.replace('scenario: label-typo', 'duel: shop');

  test('says what an event needs, on kind and on a shared cluster', async () => {
    expect(JSON.parse((await check(duel, ' --json')).stdout)).toMatchObject({
      rounds: [{ minutes: 105 }],
      needs: { clusters: 2, nodes: 2, memoryGiB: 3 },
    });
    expect((await check(valid, ' --context staging --kubeconfig absent')).stdout).toContain('3 namespaces');
  });

  test.each([
    ['shop', 'shoe', /:6: .*no app "shoe" for a duel/],
    ['  - 007\n', '', /:5: .*two or more teams/],
  ])('reports %j replaced with %j', async (from, to, message) => {
    expect(await check(duel.replace(from, to))).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
  });

  test.each([
    [' --listen 127.0.0.1:7700', false],
    [' --listen 0.0.0.0:7700', true],
    [' --public-url https://day.test', true],
    [' --listen 0.0.0.0:7700 --context staging', false],
  ])('with%s, the warning about root is printed: %s', async (flags, isPrinted) => {
    expect(/^!{20,}\nWARNING: Players can become root/m.test((await check(valid, flags)).stderr)).toBe(isPrinted);
  });
});

test.each(['--listen 0.0.0.0:7700', '--listen [::]', '--listen 127.1.example.test', '--public-url https://day.test'])(
  'with %s, an event on kind starts only with --trust-players',
  async (flags) => {
    const [cwd, home] = [scratch({ 'a.yaml': valid }), scratch()];
    const { exitCode, stderr } = await cliWith({ FAULTDRILL_HOME: home })(`gameday a.yaml --yes ${flags}`, { cwd });
    expect([exitCode, stderr, readdirSync(home)]).toEqual([2, expect.stringContaining('--trust-players'), []]);
  },
);

test('init writes a valid file, and does not overwrite one', async () => {
  const [cwd, cli] = [scratch(), cliWith({})];
  expect([(await cli('gameday init', { cwd })).exitCode, (await cli('gameday init', { cwd })).exitCode]).toEqual([
    0, 2,
  ]);
  expect(read(readFileSync(join(cwd, 'gameday.yaml'), 'utf8')).rounds).toHaveLength(3);
});

test('an event resumes with its tokens and seeds, and only later rounds may change', () => {
  const file = read(valid);
  const earlier = JSON.parse(JSON.stringify(stateFor(file)));
  expect(stateFor({ ...file, rounds: [...file.rounds, ...file.rounds] }, earlier)).toMatchObject({
    ...earlier,
    rounds: [earlier.rounds[0], {}],
  });
  expect(() => stateFor({ ...file, teams: ['Red'] }, earlier)).toThrow('already started');
});

test('--listen is loopback unless it names a host', () => {
  const read = (listen) => Object.values(addressFrom({ listen }, 5)).slice(0, 2).join(' ');
  expect([undefined, '80', ':80', '0.0.0.0', 'lab.test:80', '::', '[::1]:80'].map(read)).toEqual([
    '127.0.0.1 5',
    '127.0.0.1 80',
    '127.0.0.1 80',
    '0.0.0.0 5',
    'lab.test 80',
    ':: 5',
    '::1 80',
  ]);
  fc.assert(
    fc.property(fc.integer({ min: 65_536 }), (port) => void expect(() => read(String(port))).toThrow('--listen')),
  );
});

test.each(scenarios)('$id has faults that can be added, and none is a fault that it already has', (scenario) => {
  const addable = addableFaults(scenario, paramsOf(scenario, 0, placeholderLocation), scenarios);
  expect(addable).not.toEqual([]);
  for (const fault of addable)
    expect(new Set(planOf(fault.scenario, 0, placeholderLocation).faults.map(({ id }) => id)).size).toBe(
      scenario.faults.length + 1,
    );
});
