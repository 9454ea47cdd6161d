import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { drillDirectory, findHome } from '../../src/cluster/home.ts';
import { writeCluster } from '../../src/cluster/record.ts';
import { openCourse } from '../../src/course/course.ts';
import { dealExam } from '../../src/course/exam/deal.ts';
import { openQuestion, runClock, secondsLeft } from '../../src/course/exam/exam.ts';
import { resultOf } from '../../src/course/exam/result.ts';
import { writeExam } from '../../src/course/exam/store.ts';
import { writeRecord } from '../../src/util/stored.ts';
import { cliWith, scratch } from '../support/cli.ts';
import { happened, jsonLines } from '../support/drills.ts';
import { logOf } from '../support/history.ts';

const { course, catalogue } = await openCourse('first-week');
const deal = (more = {}) => dealExam({ course, catalogue, drills: [], drill: 'default', ...more });

test('an exam repeats no scenario while it has others, prefers unplayed ones, and repeats no seed', () => {
  const drills = course.steps.slice(0, 3).map(({ id }, index) => ({ scenario: id, seed: index + 1 }));
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 30 }), (count) => {
      const choices = deal({ drills, count }).questions.map(({ choice }) => choice);
      expect(new Set(choices.map(({ scenario }) => scenario)).size).toBe(Math.min(count, course.steps.length));
      expect(new Set([...drills, ...choices].map(({ seed }) => seed)).size).toBe(count + drills.length);
      const first = choices.slice(0, course.steps.length - drills.length);
      expect(first.filter(({ scenario }) => drills.some((drill) => drill.scenario === scenario))).toEqual([]);
    }),
    { numRuns: 20 },
  );
});

test('one clock runs for all questions, and a question closes after its verifies', () => {
  const exam = { ...deal({ count: 2, minutes: 10 }), secondsUsed: 100, runningSince: new Date(0).toISOString() };
  expect([secondsLeft(exam, 60_000), secondsLeft(exam, 1e9)]).toEqual([440, 0]);
  expect(openQuestion(exam)).toBeUndefined();
  exam.runningSince = undefined;
  exam.questions[0].verifies = 3;
  expect(openQuestion(exam)).toBe(exam.questions[1]);
});

test('the result says pass or fail for each topic, and for the whole', () => {
  const question = (solved, ...topics) => ({ choice: {}, logs: [], solved, topics });
  const result = resultOf({
    ...deal(),
    passMark: 60,
    questions: [question(true, 'dns'), question(true, 'dns', 'tls'), question(false, 'tls')],
  });
  expect(result).toMatchObject({
    passed: true,
    topics: [
      { topic: 'dns', passed: true },
      { topic: 'tls', solved: 1, count: 2, passed: false },
    ],
  });
});

test('until an exam ends, no command shows its answers or takes its cluster', async () => {
  const exam = deal({ count: 2 });
  exam.questions[0] = { ...exam.questions[0], left: true, logs: ['day0'] };
  const FAULTDRILL_HOME = scratch(logOf(0, 'label-typo', { solved: false, exam: exam.id, hidden: true }));
  await writeExam(findHome({ FAULTDRILL_HOME }), exam);
  const cli = cliWith({ FAULTDRILL_HOME, FAULTDRILL_CACHE: scratch() });
  const drills = async () => JSON.parse((await cli('progress --json')).stdout).drills;

  for (const command of ['debrief day0', 'start label-typo', 'play'])
    expect((await cli(command)).stderr, command).toContain('faultdrill exam end');
  expect(await drills()).toEqual([]);
  expect(JSON.parse((await cli('exam status --json')).stdout)).toMatchObject({
    over: false,
    question: 2,
    count: 2,
    verifiesLeft: 3,
  });

  const ended = await cli('exam end --json');
  expect([ended.exitCode, JSON.parse(ended.stdout).passed]).toEqual([1, false]);
  expect((await cli('debrief day0')).exitCode).toBe(0);
  expect(await drills()).toHaveLength(1);
});

/** A home in which the first question of an exam is being played. */
async function sitting(more = {}) {
  const exam = { ...deal({ count: 2 }), runningSince: new Date().toISOString(), ...more };
  exam.questions[0].logs = ['day0'];
  const [started, ready] = happened.opening('label-typo');
  const FAULTDRILL_HOME = scratch({ 'history/day0.jsonl': jsonLines([{ ...started, exam: exam.id }, ready]) });
  const home = findHome({ FAULTDRILL_HOME });
  await writeExam(home, exam);
  await writeRecord(join(FAULTDRILL_HOME, 'drills/default/current.json'), { log: 'history/day0.jsonl' });
  await writeCluster(drillDirectory(home, 'default'), {});
  const file = join(FAULTDRILL_HOME, 'exams', `${exam.id}.json`);
  return { exam, home, file, cli: cliWith({ FAULTDRILL_HOME, FAULTDRILL_CACHE: scratch() }) };
}

test.each([
  ['cut short', (text) => text.slice(0, 200)],
  ['empty', () => ''],
  ['a list', () => '{"format":1,"record":[]}'],
  ['without its questions', (text) => text.replace('"questions"', '"other"')],
  ['with a text for a number', (text) => text.replace(/"minutes":\d+/, '"minutes":"soon"')],
])("the running exam's file is named if it is %s, and it gives no help", async (_name, damage) => {
  const { file, cli } = await sitting();
  const text = damage(readFileSync(file, 'utf8'));
  writeFileSync(file, text);
  const commands = [
    'hint',
    'solve --yes',
    'debrief day0',
    'verify',
    'exam',
    'exam status',
    'start label-typo',
    'progress',
  ];
  for (const { exitCode, stderr, command } of await Promise.all(commands.map((each) => cli(each))))
    expect([exitCode, stderr], command).toEqual([2, expect.stringContaining(`${file} is damaged`)]);
  expect(readFileSync(file, 'utf8')).toBe(text);
});

test('the running exam is found beside a damaged one, and after the clock was set back', async () => {
  const { exam, home, file, cli } = await sitting({ number: 2 });
  const tomorrow = new Date(Date.now() + 86_400_000).toISOString();
  await writeExam(home, { ...deal({ count: 7 }), id: 'earlier', startedAt: tomorrow, endedAt: tomorrow });
  writeFileSync(file.replace(exam.id, 'other'), '{"format":1,"record":{}}');
  const { stdout, stderr } = await cli('exam status --json');
  expect([JSON.parse(stdout), stderr]).toMatchObject([
    { over: false, count: 2 },
    expect.stringContaining('other.json is damaged'),
  ]);
  await writeExam(home, { ...exam, endedAt: exam.startedAt });
  expect(JSON.parse((await cli('exam status --json')).stdout)).toMatchObject({ over: true, count: 2 });
});

test("an exam's clock goes on when the machine's is set back", () => {
  const exam = deal({ minutes: 10 });
  runClock(exam, Date.now() - 60_000);
  expect(secondsLeft(exam, Date.now() - 3_600_000)).toBeCloseTo(540, -1);
});
