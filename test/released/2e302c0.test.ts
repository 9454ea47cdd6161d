// What release 2e302c0 left on the machines of a learner, a team and an author. Its README says how each was made.

import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openCatalogue } from '../../src/catalogue/catalogue.ts';
import { previewPlan } from '../../src/drill/plan/plan.ts';
import { howToAskAsListed } from '../../src/staging/check/question.ts';
import { checksFor, readConfig } from '../../src/staging/check/settings.ts';
import { cliWith, freshCli, scratch } from '../support/cli.ts';
import { released, releasedJson } from '../support/released.ts';

const path = (name) => released(name, '2e302c0');
const printed = (name) => releasedJson(name, '2e302c0');
const textsIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));

describe("a learner's home", () => {
  async function inCopy(command) {
    const home = scratch();
    cpSync(path('learner/stored'), home, { recursive: true });
    const { stdout, stderr } = await cliWith({ FAULTDRILL_HOME: home, FAULTDRILL_CACHE: scratch() })(command);
    expect(stderr).toBe('');
    for (const folder of ['history', 'exams'])
      expect(textsIn(join(home, folder))).toEqual(textsIn(path(`learner/stored/${folder}`)));
    return JSON.parse(stdout);
  }

  test.each(readdirSync(path('learner/stored/history')).map((name) => basename(name, '.jsonl')))(
    'gives the debrief of %s',
    async (id) => {
      const { limits: _limits, ...debrief } = printed(`learner/printed/${id}.json`);
      expect(await inCopy(`debrief ${id} --json`)).toMatchObject(debrief);
    },
  );

  test('gives its drills and exams', async () => {
    const { drills, exams } = printed('learner/printed/progress.json');
    expect([drills.length, exams.length]).toEqual([4, 1]);
    expect(await inCopy('progress --json')).toMatchObject({ drills, exams });
  });

  test("gives its exam's result", async () => {
    expect(await inCopy('exam status --json')).toMatchObject(printed('learner/printed/exam.json'));
  });
});

test('an export gives the same table', async () => {
  const { stdout } = await freshCli()(['cohort', path('learner/learner-1.json'), '--format', 'csv']);
  expect(stdout.trim()).toBe(readFileSync(path('learner/printed/cohort.csv'), 'utf8').trim());
});

describe('an adopted folder', () => {
  test('has the same scenarios, and each can be planned', async () => {
    const catalogue = await openCatalogue([path('adopted')], []);
    const ids = catalogue.all.map(({ id }) => id);
    expect(ids.toSorted()).toEqual([...printed('adopted/printed/adopt.json').scenarios, 'wiki-mystery'].sort());
    for (const id of ids)
      expect(previewPlan(catalogue.select({ scenario: id, seed: 3 }).scenario, 3).faults, id).not.toEqual([]);
  });

  test('has a file that `check` reads', () => {
    const config = readConfig(path('adopted/wiki/faultdrill.yaml'));
    const listed = checksFor({ metadata: { namespace: 'content', name: 'pages' } }, { port: 8000 }, config);
    expect(listed.map((each) => howToAskAsListed(each).question)).toEqual([
      { protocol: 'http', path: '/', status: [200], body: '<title>Team wiki</title>' },
      { protocol: 'http', path: '/health', status: [200], body: '"ok"' },
    ]);
  });
});

test('the scenario that `new` wrote, and a saved break, load', async () => {
  const folder = scratch();
  cpSync(path('scenario'), join(folder, 'released-scenario'), { recursive: true });
  cpSync(path('saved-break'), folder, { recursive: true });
  const { stdout, stderr } = await freshCli()(['list', '--json', '--scenarios', folder]);
  expect(stderr).toBe('');
  expect(JSON.parse(stdout).map(({ id }) => id)).toEqual(expect.arrayContaining(['released-scenario', 'shop-by-red']));
});
