import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { debriefOf as debriefOfRead } from '../../src/debrief/debrief.ts';
import { csvCell } from '../../src/debrief/escape.ts';
import { scoreOf } from '../../src/debrief/score.ts';
import { upgradedLog } from '../../src/drill/store/upgrade.ts';
import { cliWith, freshCli, scratch } from '../support/cli.ts';
import { happened, jsonLines } from '../support/drills.ts';

/** These logs have no comparison of objects, so reading one completes it. */
const debriefOf = (id, events) => debriefOfRead(id, upgradedLog(events));

const played = [
  ...happened.opening(),
  happened.api(10, 'list', 'pods'),
  happened.hint(20, 1),
  happened.api(30, 'get', 'services', 'catalog'),
  happened.api(40, 'patch', 'deployments', 'storefront', { spec: { replicas: 4 } }),
  happened.api(41, 'patch', 'deployments', 'other', { spec: { strategy: { $retainKeys: ['rollingUpdate'] } } }),
  happened.verified(45, 'broken'),
  happened.api(50, 'patch', 'services', 'catalog', { spec: { selector: { app: 'catalog' } } }),
  happened.verified(60, 'solved'),
];

test('the debrief shows when the culprit was first read, the unrelated changes and the score', () => {
  expect(debriefOf('a', played)).toMatchObject({
    outcome: 'solved',
    trafficBackSeconds: 60,
    hintsUsed: 1,
    score: { points: 85 },
    unrelatedChanges: [{ name: 'storefront' }],
    layers: [{ culpritSeenSeconds: 30, yourChanges: [{ resource: 'services', name: 'catalog' }] }],
  });
});

test('the time between the end of a round and its extension is not counted', () => {
  const clock = (type, seconds, value) => ({ type, clock: value, at: happened.hint(seconds).at });
  const events = [
    ...happened.opening(),
    clock('opened', 0, 0),
    clock('closed', 120, 120),
    happened.api(150, 'get', 'services', 'catalog'),
    clock('opened', 221, 120),
    happened.verified(249, 'solved'),
  ];
  expect(debriefOf('a', events)).toMatchObject({ solvedSeconds: 148, layers: [{ culpritSeenSeconds: 120 }] });
});

test('a workaround keeps its points through an unknown verdict, and loses them in a reset or a broken verdict', () => {
  const { at } = happened.hint(20);
  const pointsAfter = (...events) =>
    debriefOf('a', [...happened.opening(), happened.verified(10, 'workaround'), ...events, { type: 'stopped', at }])
      .score.points;
  const reset = [
    { type: 'reset', at },
    { ...happened.opening()[1], at },
  ];
  expect(
    [[], [happened.verified(20, 'unknown')], [happened.verified(20, 'broken')], reset].map((events) =>
      pointsAfter(...events),
    ),
  ).toEqual([50, 50, 0, 0]);
});

test("at a game day, times are on the round's clock, which stops during a pause", () => {
  const opened = (seconds, clock) => ({ type: 'opened', clock, at: happened.hint(seconds).at });
  const events = [
    ...happened.opening(),
    opened(100, 0),
    happened.hint(120, 1),
    opened(700, 50),
    happened.verified(710, 'solved'),
  ];
  expect(debriefOf('a', events).timeline.map(({ seconds }) => seconds)).toEqual([0, 20, 60]);
});

test('every outage that was measured is listed, and the time to mitigate ends with the first', () => {
  const verdicts = [
    [10, 'workaround'],
    [20, 'broken'],
    [25, 'broken'],
    [40, 'solved'],
  ];
  const events = [...happened.opening(), ...verdicts.map((verdict) => happened.verified(...verdict))];
  expect(debriefOf('a', events)).toMatchObject({
    outages: [
      { from: 0, to: 10 },
      { from: 20, to: 40 },
    ],
    trafficBackSeconds: 10,
    solvedSeconds: 40,
    score: { points: 100 },
  });
});

test("a change made for a facilitator's fault is not that fault's fix once a reset has removed it", () => {
  const [, ready] = happened.opening();
  const at = (seconds) => happened.hint(seconds).at;
  const events = [
    ...happened.opening(),
    { type: 'added', answer: { ...ready.answers[0], id: 'added' }, at: at(5) },
    happened.api(10, 'patch', 'services', 'catalog', { spec: { ports: [] } }),
    { type: 'reset', at: at(15) },
    { ...ready, at: at(20) },
    happened.api(30, 'patch', 'services', 'catalog', { spec: { selector: { app: 'catalog' } } }),
    happened.verified(40, 'solved'),
  ];
  expect(debriefOf('a', events).layers).toMatchObject([{ fault: 'label-typo', yourChanges: [{ at: at(30) }] }]);
});

test('while the drill is running, the debrief does not reveal the cause', () => {
  const debrief = debriefOf('a', played.slice(0, -1));
  expect(debrief).toMatchObject({ layers: [], score: null, unrelatedChanges: [] });
  expect(debrief.timeline.filter(({ note }) => note)).toEqual([]);
});

test('a hint, an unrelated change or a broken path never raises the score, which stays from 10 to 100', () => {
  const input = fc.record({
    outcome: fc.constantFrom('solved', 'workaround'),
    faults: fc.integer({ min: 1, max: 6 }),
    hints: fc.array(fc.record({ stage: fc.integer({ min: 1, max: 4 }) })),
    unrelatedObjects: fc.array(fc.string()),
    brokenPath: fc.option(fc.string(), { nil: undefined }),
  });
  fc.assert(
    fc.property(input, (each) => {
      const { points } = scoreOf(each);
      const worse = [
        { hints: [...each.hints, { stage: 1 }] },
        { unrelatedObjects: [...each.unrelatedObjects, 'another'] },
        { brokenPath: 'a path' },
      ];
      return points >= 10 && points <= 100 && worse.every((change) => scoreOf({ ...each, ...change }).points <= points);
    }),
  );
});

test.each(['text', 'md', 'html', 'json'])('markup and escapes in names and patches stay text in %s', async (format) => {
  const hostile = '<img src=x onerror=alert(1)>\x1b[2J\x9b1m\u202e[a](http://b)';
  const events = [
    ...happened.opening(hostile),
    happened.api(5, 'patch', 'services', hostile, { a: hostile }),
    happened.verified(9, 'solved'),
  ];
  const { stdout } = await freshCli()([
    'debrief',
    join(scratch({ 'a.jsonl': jsonLines(events) }), 'a.jsonl'),
    '--format',
    format,
  ]);
  expect(stdout).toContain('onerror');
  expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  if (format === 'json') expect(JSON.parse(stdout).title).toBe(hostile);
  if (format === 'md' || format === 'html') expect(stdout).not.toContain('<img');
  if (format === 'md') expect(stdout).not.toContain('[a](');
});

test('no CSV cell begins like a formula', () => {
  fc.assert(
    fc.property(
      fc.constantFrom(...'=+-@\t\r'),
      fc.string(),
      (first, rest) => !/^"?\s*[=+\-@\t\r]/.test(csvCell(first + rest)),
    ),
  );
});

test('progress counts what was solved, offers the next step, and exports', async () => {
  const cli = cliWith({ FAULTDRILL_HOME: scratch({ 'history/a.jsonl': jsonLines(played) }) });
  const { tracks, next } = JSON.parse((await cli('progress --json')).stdout);
  expect([tracks[0].solved, next.id]).toEqual([1, 'oom-killed']);
  expect((await cli('progress --format csv')).stdout).toContain(',solved,85,60,1,a');
});
