import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { Catalogue } from '../../src/catalogue/catalogue.ts';
import { DrillLog } from '../../src/drill/store/log.ts';
import { drillRound } from '../../src/gameday/event/drill-round.ts';
import { stateFor } from '../../src/gameday/event/state.ts';
import { Team } from '../../src/gameday/team/team.ts';
import { valueBegunBy } from '../../src/util/partial-json.ts';
import { file } from '../gameday/support.ts';
import { cliWith, root, scratch } from '../support/cli.ts';
import { happened, jsonLines, scenarios } from '../support/drills.ts';
import { released } from '../support/released.ts';

const history = join(root, 'test/fixtures/2e302c0/history');
const [edited, applied, helm, mystery] = readdirSync(history).sort();

function copied() {
  const home = scratch();
  cpSync(history, join(home, 'history'), { recursive: true });
  return { home, cli: cliWith({ FAULTDRILL_HOME: home, FAULTDRILL_CACHE: scratch() }) };
}
const debrief = async (name, ...flags) => copied().cli(['debrief', name.replace('.jsonl', ''), ...flags]);

describe('the drill logs of release 2e302c0', () => {
  test('progress has every drill with the score that it earned then, and changes no log', async () => {
    const { home, cli } = copied();
    const { stdout, stderr } = await cli('progress --json');
    expect(stderr).toBe('');
    expect(JSON.parse(stdout).drills.map(({ outcome, score }) => [outcome, score])).toEqual([
      ['solved', 90],
      ['solved', 100],
      ['solved', 90],
      ['unsolved', 0],
    ]);
    for (const name of [edited, applied, helm, mystery])
      expect(readFileSync(join(home, 'history', name))).toEqual(readFileSync(join(history, name)));
  });

  describe.each(['text', 'md', 'html', 'json'])('as %s', (format) => {
    test.each([edited, applied])('the debrief of %s describes the edit', async (name) => {
      const { exitCode, stdout } = await debrief(name, '--format', format);
      expect(exitCode).toBe(0);
      expect(stdout.replaceAll('\\', '')).toContain('patched configmaps/web-nginx: set data.nginx.conf');
    });
  });

  test('a patch that was cut short is still a part of the fix', async () => {
    const { layers, unrelatedChanges } = JSON.parse((await debrief(applied, '--json')).stdout);
    expect([layers[0].yourChanges.map(({ name }) => name), unrelatedChanges]).toEqual([['web-nginx', 'web-nginx'], []]);
  });

  test('a game day resumes with such a log, and shows the hint that was charged', () => {
    const [record] = stateFor(file).teams;
    record.plays = [{ log: edited }];
    const directory = { history: join(copied().home, 'history') };
    const team = new Team(record, { directory }, { kind: drillRound({ round: 0, record: {} }) }, vi.fn());
    expect(team.summary).toMatchObject({ outcome: 'solved', points: 90, hints: [{ stage: 1 }] });
    expect(team.debriefOf(team.attempt).layers[0].yourFix).toMatchObject([{ title: 'ConfigMap web-nginx' }]);
  });

  test('"Play it again" names the pool and the faults of the mystery', async () => {
    const [{ drawn }] = new DrillLog(join(history, mystery)).read();
    expect((await debrief(mystery)).stdout).toContain(
      `faultdrill play mystery --faults 2 --pool v2 --seed 3 --drawn ${drawn}\n`,
    );
  });
});

test("the first release's mystery gets the faults that its seed draws", () => {
  const [started] = new DrillLog(released('history/20261229T034845-043c.jsonl')).read();
  const { choice } = new Catalogue(scenarios).select({ scenario: 'mystery', seed: started.seed, faults: 3 });
  expect(started.drawn).toEqual(choice.drawn);
});

test('the first release logged a password in a patch, and it is hidden when the log is read', () => {
  const patch = { env: [{ name: 'DB_PASSWORD', value: 'hunter22' }] };
  const text = jsonLines([...happened.opening(), happened.api(1, 'patch', 'deployments', 'a', patch)]);
  expect(JSON.stringify(new DrillLog(join(scratch({ log: text }), 'log')).read())).not.toContain('hunter22');
});

describe('JSON text that was cut short', () => {
  test.each([
    ['{"a":{"b":1,"c":"lo', { a: { b: 1, c: 'lo…' } }],
    ['{"a":"x\\u00', { a: 'x…' }],
    ['{"a":"x\\', { a: 'x…' }],
    ['{"a":[1,2,3', { a: [1, 2] }],
    ['[{"a":true},{"b', [{ a: true }]],
    ['{"a":', undefined],
  ])('%s keeps what it has', (text, value) => expect(valueBegunBy(text)).toEqual(value));

  test('keeps each field that came before the cut, wherever that is', () => {
    fc.assert(
      fc.property(fc.jsonValue(), fc.jsonValue({ stringUnit: 'binary' }), fc.nat(), (first, second, place) => {
        const [start, rest] = [`{"first":${JSON.stringify(first)},`, `"second":${JSON.stringify(second)}}`];
        const value = valueBegunBy(start + rest.slice(0, place % (rest.length + 1)));
        expect(JSON.stringify(value.first)).toBe(JSON.stringify(first));
      }),
    );
  });
});
