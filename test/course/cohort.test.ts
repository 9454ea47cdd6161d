import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cliWith, freshCli, scratch } from '../support/cli.ts';
import { logOf } from '../support/history.ts';
import { released } from '../support/released.ts';

const cwd = scratch();
const cli = (args) => freshCli()(args, { cwd });
async function exportOf(file, learner, ...logs) {
  await cliWith({ FAULTDRILL_HOME: scratch(Object.assign({}, ...logs)) })(
    ['progress', '--learner', learner, '-o', file],
    { cwd },
  );
  return file;
}

const odd = '=1+1 <i>\u001b[31m';
const failedDns = logOf(0, 'broken-cluster-dns', { solved: false, topics: ['dns'] });
const files = await Promise.all([
  exportOf('a-old.json', 'learner a', failedDns),
  exportOf(
    'a.json',
    'Learner A',
    failedDns,
    logOf(1, 'broken-cluster-dns', { seed: 2, topics: ['dns'] }),
    logOf(2, 'label-typo', { hints: 1 }),
  ),
  exportOf('b.json', odd, logOf(3, 'own', { hints: 4, topics: ['dns'] })),
]);

test('first attempts are merged by learner and topic, with the weakest topic first', async () => {
  const { topics, learners } = JSON.parse((await cli(['cohort', ...files, '--json'])).stdout);
  expect(topics).toEqual([
    { topic: 'dns', score: 20, count: 2 },
    { topic: 'services', score: 90, count: 1 },
  ]);
  expect(learners.map(({ name, topics }) => [name, ...topics.map((mean) => mean?.score)])).toEqual([
    [odd, 40, undefined],
    ['Learner A', 0, 90],
  ]);
  expect((await cli(['cohort', ...files])).stdout).toContain('The group is weakest in dns (20, 2 learners)');
});

test("a learner's name stays text in every format", async () => {
  const [text, csv, html] = await Promise.all(
    ['text', 'csv', 'html'].map(async (format) => (await cli(['cohort', ...files, '--format', format])).stdout),
  );
  for (const printed of [text, csv, html]) expect(printed).not.toContain('\u001b');
  expect(csv).toMatch(/^'=1\+1/m);
  expect(html).toContain('&lt;i&gt;');
  expect(html).not.toMatch(/<script|<link|src=/);
});

test('an export of the first release, and one with a BOM and CRLF, are read too', async () => {
  writeFileSync(join(cwd, 'saved.json'), `\ufeff${readFileSync(join(cwd, 'a.json'), 'utf8').replaceAll('\n', '\r\n')}`);
  const { learners } = JSON.parse(
    (await cli(['cohort', 'saved.json', released('history/printed/progress.json'), '--json'])).stdout,
  );
  expect(learners.map(({ name, overall }) => [name, overall.count > 0])).toEqual([
    ['Learner A', true],
    ['progress', true],
  ]);
});

test('each file that is no export is named', async () => {
  writeFileSync(join(cwd, 'cut.json'), '{"format":1,');
  writeFileSync(join(cwd, 'other.json'), '{"format":1,"tracks":[]}');
  const { exitCode, stderr } = await cli('cohort a.json cut.json other.json none.json');
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(
    /cut.json: it is not JSON[\s\S]*other.json: it is not an export[\s\S]*none.json: there is no such file/,
  );
});

test('two exports with no learner and the same file name are two rows', async () => {
  const cwd = scratch({ 'one/.keep': '', 'two/.keep': '' });
  for (const [folder, hints] of [
    ['one', 1],
    ['two', 2],
  ])
    await cliWith({ FAULTDRILL_HOME: scratch(logOf(0, 'label-typo', { hints })) })(
      `progress -o ${folder}/progress.json`,
      { cwd },
    );
  const { stdout } = await freshCli()('cohort one/progress.json two/progress.json ./two/progress.json --json', { cwd });
  expect(JSON.parse(stdout).learners.map(({ name, overall }) => [name, overall.score])).toEqual([
    ['one/progress.json', 90],
    ['two/progress.json', 80],
  ]);
});
