import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cliWith, freshCli, scratch } from '../support/cli.ts';
import { scenarios } from '../support/drills.ts';

const cli = freshCli();

test('list --json has the fields that scripts rely on', async () => {
  const rows = JSON.parse((await cli('list --json')).stdout);
  expect(rows.map(({ id }) => id)).toEqual(scenarios.map(({ id }) => id));
  expect(Object.keys(rows[0])).toEqual(['id', 'title', 'level', 'minutes', 'topics', 'domains']);
});

test.each([
  ['start stale-targetport', 'Did you mean "stale-target-port"?'],
  ['start label-typo --seed x', 'whole number'],
  ['start label-typo --faults 2', 'mystery'],
  ['status --drill ../x', 'cannot name a drill'],
  ['start label-typo --pool v1', 'Only a mystery takes a pool'],
  ['start mystery --pool v0', 'There is no pool'],
  ['prove --shard 3/2', 'such as 2/4'],
  ['prove label-typo --shard 2/2', 'has no scenario'],
  ['verfy', 'Did you mean verify'],
  ['prove dropped-packets --context staging', 'needs root on a node'],
  ['start dropped-packets --context staging', 'needs root on a node'],
  ['check a/b/c', 'does not name a Service'],
  ['check a/b --kubeconfig /no/such/file', 'no kubeconfig'],
  ['blindspot shop/catalog', '--context'],
  ['blindspot prod/payments --context staging --in-place', '--allow-production'],
  ...['verify', 'hint', 'brief', 'status', 'reset', 'stop', 'env', 'shell', 'kubectl get pods'].map((command) => [
    command,
    'No drill is running',
  ]),
])('%s is bad usage, with a plain message', async (command, message) => {
  const { exitCode, stderr } = await cli(command);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(exitCode).toBe(2);
});

test('under --json an error is one JSON value too', async () => {
  expect(JSON.parse((await cli('verify --json')).stdout).error.next).toContain('faultdrill play');
});

test('with no engine, doctor gives a cure for every reason and start exits 3', async () => {
  const bare = cliWith({ FAULTDRILL_HOME: scratch(), FAULTDRILL_CACHE: scratch(), PATH: scratch() });
  const doctor = await bare('doctor --json');
  const { supply, supplies } = JSON.parse(doctor.stdout);
  const blockers = supplies.flatMap(({ findings }) => findings).filter(({ level }) => level === 'blocker');
  expect([doctor.exitCode, supply]).toEqual([3, null]);
  expect(blockers.length).toBeGreaterThan(3);
  expect(blockers.filter(({ cure }) => !cure)).toEqual([]);
  expect(await bare('start label-typo')).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining('Install Docker'),
  });
});

describe('your own scenarios', () => {
  test.each([
    ["level: 'beginner'", "level: 'easy'", 'level:'],
    ["caughtBy: 'cluster-ip'", "caughtBy: 'nothing'", 'faults[0].shortcuts[0].caughtBy'],
    ['export default {', 'export default {{', 'scenario.ts'],
  ])('with %s turned to %s, one is refused by file and field, and hides no other', async (from, to, said) => {
    const cwd = scratch();
    for (const id of ['good', 'bad']) await cli(`new ${id}`, { cwd });
    const file = join(cwd, 'bad/scenario.ts');
    writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
    const { exitCode, stdout, stderr } = await cli('list --json --scenarios .', { cwd });
    expect(
      JSON.parse(stdout)
        .slice(scenarios.length)
        .map(({ id }) => id),
    ).toEqual(['good']);
    expect(stderr).toContain(file);
    expect(stderr).toContain(said);
    expect(exitCode).toBe(2);
  });

  test('new overwrites nothing', async () => {
    const cwd = scratch({ 'mine/scenario.ts': 'precious' });
    expect((await cli('new mine', { cwd })).exitCode).toBe(2);
    expect(readFileSync(join(cwd, 'mine/scenario.ts'), 'utf8')).toBe('precious');
  });
});
