import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { cliWith, main, scratch } from '../support/cli.ts';
import { happened, jsonLines } from '../support/drills.ts';
import { logOf } from '../support/history.ts';

const played = () => scratch({ ...logOf(0, 'label-typo'), ...logOf(1, 'stale-target-port') });
const cliIn = (home) => cliWith({ FAULTDRILL_HOME: home, FAULTDRILL_CACHE: scratch() });
const inShell = (line, home = played()) =>
  execa('bash', ['-c', `faultdrill() { "$0" ${main} "$@"; }; ${line}`, process.execPath], {
    env: { FAULTDRILL_HOME: home },
    reject: false,
    timeout: 60_000,
  });

describe('output that cannot be written', () => {
  test.runIf(existsSync('/dev/full')).each(['progress', 'debrief day0', 'list --json', '--help'])(
    'is an error for %s',
    async (command) => {
      expect(await inShell(`faultdrill ${command} >/dev/full`)).toMatchObject({
        exitCode: 3,
        stderr: expect.stringContaining('The output could not be written'),
      });
    },
  );

  test.each([
    ['list', '0'],
    ['start nope', '2'],
  ])('leaves the status of %s alone if the reader has gone', async (command, status) => {
    expect((await inShell(`faultdrill ${command} 2>&1 | true; echo \${PIPESTATUS[0]}`)).stdout).toBe(status);
  });
});

describe('the history', () => {
  const scenariosIn = async (home) =>
    JSON.parse((await cliIn(home)('progress --json')).stdout).drills.map(({ scenario }) => scenario);

  test.each(['title', 'at', 'scenario', 'seed'])(
    'names a log without its %s, also after it was read',
    async (field) => {
      const home = played();
      expect(await scenariosIn(home)).toHaveLength(2);
      const file = join(home, 'history/day0.jsonl');
      writeFileSync(file, readFileSync(file, 'utf8').replace(`"${field}":`, '"other":'));
      expect(await scenariosIn(home)).toEqual(['stale-target-port']);
      for (const command of ['progress', 'debrief day0'])
        expect((await cliIn(home)(command)).stderr).toContain(
          `day0.jsonl is damaged: its first line has no valid "${field}"`,
        );
    },
  );

  test('is the same with its index, without it and with a damaged one, and follows the logs', async () => {
    const home = played();
    const progress = async () => (await cliIn(home)('progress --json')).stdout;
    const first = await progress();
    expect([existsSync(join(home, 'history-index.json')), await progress()]).toEqual([true, first]);
    for (const text of ['', '{"format":1,"record":7}', '{"format":9}']) {
      writeFileSync(join(home, 'history-index.json'), text);
      expect(await progress()).toBe(first);
    }
    expect(readFileSync(join(home, 'history-index.json'), 'utf8')).toBe('{"format":9}');
    rmSync(join(home, 'history/day1.jsonl'));
    await execa`mkfifo ${join(home, 'history/pipe.jsonl')}`;
    expect(await scenariosIn(home)).toEqual(['label-typo']);
  });

  test('5,000 requests are a few lines of a debrief, and the fix among them is shown', async () => {
    const calls = Array.from({ length: 5000 }, (_call, index) =>
      happened.api(1 + index / 100, index % 2 ? 'create' : 'get', 'configmaps', `many-${index}`),
    );
    calls.splice(2500, 0, happened.api(26, 'patch', 'services', 'catalog', { spec: { selector: { app: 'catalog' } } }));
    const home = scratch({
      'history/a.jsonl': jsonLines([...happened.opening(), ...calls, happened.verified(60, 'solved')]),
    });
    for (const format of ['text', 'md', 'html']) {
      const { stdout } = await cliIn(home)(`debrief a --format ${format}`);
      expect(stdout.match(/many-\d/g).length, format).toBeLessThan(30);
      expect(stdout).toMatch(/2498\s+more\s+like\s+it.*patched services.catalog/s);
    }
  });
});

describe('a command and `doctor` give the cause and the cure', () => {
  const record = (value) => JSON.stringify({ format: 1, record: value });
  const running = {
    'history/a.jsonl': jsonLines(happened.opening()),
    'drills/default/outage.json': record({ differences: [], objects: [], secrets: [] }),
    'drills/default/prompt': 'drill',
    'drills/default/current.json': record({ log: 'history/a.jsonl' }),
    'drills/default/cluster/cluster.json': record({ tools: {}, hostPort: 1 }),
  };
  test.each([
    [
      'verify',
      { 'drills/default/cluster/kubeconfig': '' },
      /kubeconfig, is missing, empty or damaged.*faultdrill reset/s,
    ],
    ['verify', { 'drills/default/current.json': '' }, /current.json is missing or damaged.*faultdrill play/s],
    ['debrief', { 'drills/default/current.json': '' }, /current.json is missing or damaged.*faultdrill play/s],
  ])('%s with %j', async (command, damage, message) => {
    const cli = cliIn(scratch({ ...running, ...damage }));
    expect((await cli(command)).stderr).toMatch(message);
    const { stdout, exitCode } = await cli('doctor --json');
    expect([exitCode, JSON.stringify(JSON.parse(stdout).files)]).toEqual([3, expect.stringMatching(message)]);
  });

  test('when the home is a file', async () => {
    const { stdout } = await cliIn(join(scratch({ home: '' }), 'home'))('doctor --json');
    expect(JSON.parse(stdout).files).toMatchObject([
      { level: 'blocker', cure: expect.stringContaining('FAULTDRILL_HOME') },
    ]);
  });
});

const canMount = !(await execa({ reject: false })`unshare --map-root-user --mount true`).failed;

test.runIf(canMount).each(['start label-typo', 'exam'])(
  '%s names a home on a read-only file system',
  async (command) => {
    const script = `mount -t tmpfs -o ro tmpfs "$FAULTDRILL_HOME"; exec "$0" ${main} ${command}`;
    const env = { FAULTDRILL_HOME: scratch() };
    const { exitCode, stderr } = await execa({
      env,
      reject: false,
    })`unshare --map-root-user --mount sh -ec ${script} ${process.execPath}`;
    expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/read-only[\s\S]*FAULTDRILL_HOME/)]);
  },
);
