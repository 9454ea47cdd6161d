import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { cliWith, freshCli, main, scratch } from '../support/cli.ts';
import { logOf } from '../support/history.ts';
import { openTmux } from '../support/tmux.ts';

const service = 'apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {ports: [{port: 80}]}\n';

async function learner() {
  const env = { FAULTDRILL_HOME: scratch(logOf(0, 'label-typo')), KUBECONFIG: join(scratch(), 'none') };
  const cwd = scratch({
    'c.yaml': 'name: One\npassMark: 50\nsteps: [label-typo]\n',
    'app.yaml': service,
    'log.jsonl': logOf(0, 'label-typo')['history/day0.jsonl'],
  });
  const cli = (args) => cliWith(env)(args, { cwd });
  for (const name of ['a', 'b']) await cli(`progress --learner ${name} -o ${name}.json`);
  return { cli, cwd, env, read: (file) => readFileSync(join(cwd, file), 'utf8') };
}

test.each([
  ['cohort -o a.json b.json', 'a.json'],
  ['cohort a.json b.json -o b.json', 'b.json'],
  ['progress --course c.yaml -o c.yaml', 'c.yaml'],
  ['debrief log.jsonl -o log.jsonl', 'log.jsonl'],
  ['debrief log.jsonl -o link.txt', 'log.jsonl'],
  ['hook -o app.yaml', 'app.yaml'],
  ['lint app.yaml -o app.yaml', 'app.yaml'],
  ['check shop --junit app.yaml', 'app.yaml'],
])('`%s` replaces the file only after a yes', async (command, file) => {
  const { cli, cwd, read } = await learner();
  symlinkSync('log.jsonl', join(cwd, 'link.txt'));
  const before = read(file);
  expect(await cli(command)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/did not write it.*\n.*--yes/),
  });
  expect(read(file)).toBe(before);
  await cli(`${command} --yes`);
  expect(read(file)).not.toBe(before);
});

test('a command replaces its own file, until somebody edits it', async () => {
  const { cli, cwd, read } = await learner();
  for (const _again of [1, 2]) expect((await cli('debrief log.jsonl -o review.md')).exitCode).toBe(0);
  writeFileSync(join(cwd, 'review.md'), `${read('review.md')}What we learned.\n`);
  expect((await cli('debrief log.jsonl -o review.md')).stderr).toContain('has changed since');
  expect(read('review.md')).toContain('What we learned.');
  expect((await cli('progress -o /dev/null')).exitCode).toBe(0);
});

test("a pipeline replaces its reports with a new home, but nobody replaces another learner's export", async () => {
  const { cwd } = await learner();
  const commands = ['lint app.yaml -o l.sarif', 'lint app.yaml -o l.json', 'hook -o h.yaml', 'cohort a.json -o c.html'];
  for (const command of [...commands, ...commands])
    expect((await freshCli()(command, { cwd })).exitCode, command).toBe(0);
  for (const _again of [1, 2])
    expect((await freshCli()('check shop --junit j.xml', { cwd })).stderr).not.toContain('--yes');
  expect((await freshCli()('progress -o a.json', { cwd })).exitCode).toBe(2);
});

test("an edit of a hook's file shows with any home, and other line endings do not", async () => {
  const { cwd, read } = await learner();
  await freshCli()('hook -o h.yaml', { cwd });
  writeFileSync(join(cwd, 'h.yaml'), read('h.yaml').replaceAll('\n', '\r\n'));
  expect((await freshCli()('hook web -o h.yaml', { cwd })).exitCode).toBe(0);
  writeFileSync(join(cwd, 'h.yaml'), read('h.yaml').replace('backoffLimit: 0', 'backoffLimit: 1'));
  expect((await freshCli()('hook -o h.yaml', { cwd })).stderr).toContain('has changed since');
  expect(read('h.yaml')).toContain('backoffLimit: 1');
});

test('in a terminal it asks, and Enter alone keeps the file', async () => {
  const { cwd, env, read } = await learner();
  const { send } = await openTmux(cwd, env);
  const command = `clear; ${process.execPath} ${main} hook -o app.yaml; echo "ended $?"`;
  await send([command, 'Enter'], /Replace it\?/);
  await send(['Enter'], /ended 2/);
  expect(read('app.yaml')).toBe(service);
  await send([command, 'Enter'], /^(?!.*ended).*Replace it\?/s);
  await send(['y'], /ended 0/);
  expect(read('app.yaml')).toContain('kind: Job');
});

test('`cohort *.json` leaves out the cohort that it wrote before', async () => {
  const { cwd, env, read } = await learner();
  for (const output of ['-o cohort.json', '-o cohort.json', '--json >cohort.json']) {
    await execa('sh', ['-c', `${process.execPath} ${main} cohort *.json ${output}`], { cwd, env });
    expect(JSON.parse(read('cohort.json')).learners.map(({ name }) => name)).toEqual(['a', 'b']);
  }
});

test("a file's extension is never that of another format", async () => {
  const { cli, cwd, read } = await learner();
  await cli(['progress', '--learner', '<b>', '-o', 'p.HTM']);
  expect(read('p.HTM')).toMatch(
    /^<!doctype html>[\s\S]*<h1>faultdrill progress: &lt;b&gt;<\/h1>[\s\S]*<td>solved<\/td>/,
  );
  for (const command of ['debrief log.jsonl -o x.csv', 'cohort a.json -o x.md', 'lint app.yaml -o x.html']) {
    expect((await cli(command)).stderr).toMatch(/does not write the format.*\n.*\.json/);
    expect(existsSync(join(cwd, command.split(' ').at(-1)))).toBe(false);
  }
});

test.each(['course', 'gameday'])('`%s init` creates a missing folder', async (command) => {
  const cwd = scratch();
  expect((await freshCli()(`${command} init new/folder/a.yaml`, { cwd })).exitCode).toBe(0);
  expect(existsSync(join(cwd, 'new/folder/a.yaml'))).toBe(true);
});
