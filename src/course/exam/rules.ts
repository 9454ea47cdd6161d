// What the other commands may do during an exam.

import { join } from 'node:path';
import type { DrillDirectory, Home } from '../../cluster/home.ts';
import type { Started } from '../../drill/store/events.ts';
import { type DrillLog, logIdOf } from '../../drill/store/log.ts';
import type { Report } from '../../drill/store/verdict.ts';
import { locked } from '../../util/lock.ts';
import { UsageProblem } from '../../util/problem.ts';
import { type Exam, type ExamQuestion, isOver, openQuestion, pauseClock, secondsLeft } from './exam.ts';
import { latestExam, readExam, writeExam } from './store.ts';

const goOn = 'Run `faultdrill exam` to go on, or `faultdrill exam end` to end it and see the result.';

/** Only one command at a time may change an exam. */
export const withExamLock = <T>({ home, name }: DrillDirectory, work: () => Promise<T>): Promise<T> =>
  locked(join(home.state, 'exams', name), 'this part of the exam', 0, work);

/** The exam that this drill is a question of, unless that is over. It throws if the exam's file is damaged. */
export function runningExamOf(home: Home, { exam: id }: Started): Exam | undefined {
  const exam = id === undefined ? undefined : readExam(home, id);
  return exam && !isOver(exam) ? exam : undefined;
}

/** `what` completes the sentence "During an exam, there is no …". */
export function refuseInExam(home: Home, started: Started, what: string): void {
  if (runningExamOf(home, started)) throw new UsageProblem(`During an exam, there is no ${what}.`, goOn);
}

export function refuseOtherDrill(directory: DrillDirectory): void {
  const exam = latestExam(directory);
  if (exam && !isOver(exam))
    throw new UsageProblem('An exam is running, and another drill would take its cluster.', goOn);
}

export interface ExamVerdict {
  report: Report;
  exam: Exam;
  question: ExamQuestion;
}

/** Runs `verify` as one of the question's few. The verdict `unknown` does not count. */
export function verifyInExam(
  directory: DrillDirectory,
  log: DrillLog,
  verify: () => Promise<Report>,
): Promise<ExamVerdict> {
  return withExamLock(directory, async () => {
    const exam = latestExam(directory);
    const question = exam && openQuestion(exam);
    if (!exam || !question?.logs.includes(logIdOf(log))) {
      const why = exam && secondsLeft(exam) === 0 ? "The exam's time is up" : 'This question of the exam is closed';
      throw new UsageProblem(`${why}, so there is no verdict.`, 'Run `faultdrill exam`.');
    }
    const report = await verify();
    if (report.status !== 'unknown') question.verifies += 1;
    question.solved = report.status === 'solved';
    if (isOver(exam)) pauseClock(exam);
    await writeExam(directory.home, exam);
    return { report, exam, question };
  });
}
