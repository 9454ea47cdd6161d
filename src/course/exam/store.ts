// The files in exams/, one for each exam.

import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type DrillDirectory, drillDirectory, type Home } from '../../cluster/home.ts';
import { latestLog } from '../../drill/store/current.ts';
import { eventsOf } from '../../drill/store/events.ts';
import { logIdOf } from '../../drill/store/log.ts';
import { isText, isTime } from '../../drill/store/whole.ts';
import { isFields } from '../../util/fields.ts';
import { Problem, UsageProblem } from '../../util/problem.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import { type Exam, openQuestion, pauseClock, runClock } from './exam.ts';

const folderOf = (home: Home): string => join(home.state, 'exams');
const fileOf = (home: Home, id: string): string => join(folderOf(home), `${id}.json`);

export function writeExam(home: Home, exam: Exam): Promise<void> {
  // The time used so far is kept as a number, which no change to the machine's clock can take back.
  if (exam.runningSince) {
    pauseClock(exam);
    runClock(exam);
  }
  return writeRecord(fileOf(home, exam.id), exam);
}

const areTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);

function isQuestion(value: unknown): boolean {
  if (!isFields(value) || !isFields(value.choice)) return false;
  const { choice, title, topics, logs, verifies } = value;
  return (
    [choice.scenario, title].every(isText) &&
    [choice.seed, verifies].every(Number.isInteger) &&
    [topics, logs].every(areTexts)
  );
}

function isExam(value: unknown): value is Exam {
  if (!isFields(value)) return false;
  const { id, drill, course, passMark, minutes, secondsUsed, number = 0, runningSinceUptime = 0, questions } = value;
  const { startedAt, endedAt = startedAt, runningSince = startedAt } = value;
  return (
    [id, drill, course].every(isText) &&
    [passMark, minutes, secondsUsed, number, runningSinceUptime].every(Number.isFinite) &&
    [startedAt, endedAt, runningSince].every(isTime) &&
    Array.isArray(questions) &&
    questions.length > 0 &&
    questions.every(isQuestion)
  );
}

/** Returns undefined if there is no such exam, and throws if its file is damaged. */
export function readExam(home: Home, id: string): Exam | undefined {
  const file = fileOf(home, id);
  if (!existsSync(file)) return undefined;
  const exam = readRecord<unknown>(file);
  if (isExam(exam)) return withShownQuestion(home, exam);
  throw new UsageProblem(
    `${file} is damaged: it was cut short, or does not hold an exam. It was not changed.`,
    'Put a copy back if you have one. To give that exam up, move the file out of that folder.',
  );
}

/** The exams that can be read, oldest first, and what is wrong with the others. */
export function readExams(home: Home): { exams: Exam[]; problems: Problem[] } {
  const names = existsSync(folderOf(home)) ? readdirSync(folderOf(home)).filter((name) => name.endsWith('.json')) : [];
  const problems: Problem[] = [];
  const exams = names.flatMap((name) => {
    try {
      return readExam(home, basename(name, '.json')) ?? [];
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      problems.push(error);
      return [];
    }
  });
  exams.sort((a, b) => (a.number ?? 0) - (b.number ?? 0) || a.startedAt.localeCompare(b.startedAt));
  return { exams, problems };
}

/** The directory's latest exam, whether or not it is over. It throws if the last drill belongs to a damaged one. */
export function latestExam(directory: DrillDirectory): Exam | undefined {
  const { exams, problems } = readExams(directory.home);
  const own = exams.filter(({ drill }) => drill === directory.name);
  // An exam is dealt only when the one before it has ended.
  const running = own.findLast(({ endedAt }) => !endedAt);
  const id = !running && problems.length > 0 && latestLog(directory)?.read()[0].exam;
  return running ?? (id ? readExam(directory.home, id) : own.at(-1));
}

/**
 * A question is shown, and its clock runs, from the moment when its drill is ready. The drill's log says when that was,
 * also if `exam` was interrupted before it could note it, and `reset` has finished the set-up.
 */
function withShownQuestion(home: Home, exam: Exam): Exam {
  const question = openQuestion(exam);
  const log = question && latestLog(drillDirectory(home, exam.drill));
  if (!question || !log || exam.questions.some(({ logs }) => logs.includes(logIdOf(log)))) return exam;
  const events = log.read();
  const [{ exam: id, scenario, seed }, [ready]] = [events[0], eventsOf(events, 'ready')];
  if (!ready || id !== exam.id || scenario !== question.choice.scenario || seed !== question.choice.seed) return exam;
  question.logs.push(logIdOf(log));
  if (!exam.runningSince) runClock(exam, Date.parse(ready.at));
  return exam;
}
