import { openCatalogue, reselect } from '../../catalogue/catalogue.ts';
import { courseOf, openCourse } from '../../course/course.ts';
import { dealExam } from '../../course/exam/deal.ts';
import { type Exam, type ExamQuestion, openQuestion, pauseClock, runClock } from '../../course/exam/exam.ts';
import { resultOf } from '../../course/exam/result.ts';
import { withExamLock } from '../../course/exam/rules.ts';
import { latestExam, readExams, writeExam } from '../../course/exam/store.ts';
import { startDrill } from '../../drill/lifecycle/start.ts';
import { stopDrill } from '../../drill/lifecycle/stop.ts';
import { currentDrill, openLog } from '../../drill/store/current.ts';
import { currentOutage } from '../../drill/store/events.ts';
import { logIdOf } from '../../drill/store/log.ts';
import { MissingAbilityProblem } from '../../environment/abilities/ability.ts';
import { hasEnvironment } from '../../environment/recorded.ts';
import { exit, UsageProblem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { statusOf } from '../output/drill.ts';
import { examStatusOf, examStatusText, questionText, resultText } from '../output/exam.ts';
import { printResult, prose, reportProblems } from '../output/print.ts';
import { confirm } from '../prompts/confirm.ts';
import { drillOptionsFor } from './shared/drill-options.ts';
import { readDrills } from './shared/learning.ts';
import { playable } from './shared/pick.ts';
import * as shell from './shell.ts';

export async function run(context: CommandContext, action?: 'next' | 'status' | 'end'): Promise<number> {
  const { directory, options } = context;
  // A damaged file of the running exam ends the command, and any other is only named.
  latestExam(directory);
  reportProblems(readExams(context.home).problems);
  if (action === 'status') return showStatus(context, requireExam(context));
  const exam = await withExamLock(directory, async () => {
    const earlier = action ? requireExam(context) : latestExam(directory);
    const exam = earlier && (action || !earlier.endedAt) ? earlier : await deal(context);
    if (exam === earlier && !action && (options.course || options.count || options.minutes) && openQuestion(exam))
      console.error(prose('An exam is running already, so it goes on as it was dealt. `faultdrill exam end` ends it.'));
    const asked = openQuestion(exam);
    if (
      asked &&
      action === 'next' &&
      isShown(context, asked) &&
      (await mayGiveUp(context, 'Leave this question unsolved? You cannot come back to it.'))
    )
      asked.left = true;
    const ends =
      asked && action === 'end' && (await mayGiveUp(context, 'End the exam? The open questions count as not solved.'));
    await (ends ? end(context, exam) : askNext(context, exam));
    return exam;
  });
  if (exam.endedAt || action === 'end') return showStatus(context, exam);

  const current = currentDrill(directory);
  printResult(context, { ...statusOf(current), ...examStatusOf(exam) }, () => questionText(exam, current));
  // Inside the drill's shell, that shell now reaches the new question.
  if (!context.terminal || process.env.FAULTDRILL_DRILL === directory.name) return exit.ok;
  await shell.run(context);
  return showStatus(context, requireExam(context));
}

async function showStatus(context: CommandContext, exam: Exam): Promise<number> {
  if (openQuestion(exam)) {
    printResult(context, examStatusOf(exam), () => examStatusText(exam));
    return exit.ok;
  }
  if (!exam.endedAt) await withExamLock(context.directory, () => end(context, exam));
  const result = resultOf(exam);
  printResult(context, { over: true, ...result }, () => resultText(result));
  return result.passed ? exit.ok : exit.negative;
}

function requireExam({ directory }: CommandContext): Exam {
  const exam = latestExam(directory);
  if (!exam) throw new UsageProblem('No exam has been started.', 'Start one with `faultdrill exam`.');
  return exam;
}

const mayGiveUp = async ({ terminal, options }: CommandContext, question: string): Promise<boolean> =>
  !terminal || Boolean(options.yes) || confirm(question);

async function deal(context: CommandContext): Promise<Exam> {
  const { course: given, scenarios, count, minutes } = context.options;
  const opened = given === undefined ? undefined : await openCourse(given, scenarios);
  const catalogue = opened?.catalogue ?? (await openCatalogue(scenarios));
  const ids = playable(catalogue.all, context).map(({ id }) => id);
  const course = opened?.course ?? courseOf('All scenarios', ids, catalogue);
  const exam = dealExam({
    course,
    catalogue,
    drills: readDrills(context).drills,
    drill: context.directory.name,
    count,
    minutes,
  });
  return { ...exam, number: (readExams(context.home).exams.at(-1)?.number ?? 0) + 1 };
}

/** Whether the question's drill is running, and its outage is confirmed. */
function isShown({ directory }: CommandContext, { logs }: ExamQuestion): boolean {
  const log = openLog(directory);
  return (
    log !== undefined &&
    logs.includes(logIdOf(log)) &&
    currentOutage(log.read()) !== undefined &&
    hasEnvironment(directory)
  );
}

/** A question that this machine cannot run is taken out of the exam, so that it does not count against the learner. */
async function askNext(context: CommandContext, exam: Exam): Promise<void> {
  const question = openQuestion(exam);
  if (!question) return end(context, exam);
  return ask(context, exam, question).catch((error: unknown) => {
    if (!(error instanceof MissingAbilityProblem) || exam.questions.length === 1) throw error;
    console.error(prose(`${error.message}\n${error.next}\nSo this question is left out of the exam.`));
    exam.questions.splice(exam.questions.indexOf(question), 1);
    return askNext(context, exam);
  });
}

/** Sets the question up, unless it is running already, and lets the clock run. */
async function ask(context: CommandContext, exam: Exam, question: ExamQuestion): Promise<void> {
  const { home, directory, options } = context;
  if (!isShown(context, question)) {
    // A learner who has read the question must not be able to stop the clock by removing the cluster.
    if (question.logs.length === 0) pauseClock(exam);
    const selection = await reselect(question.choice, options.scenarios);
    await writeExam(home, exam);
    await startDrill(await drillOptionsFor(context), { ...selection, choice: question.choice });
    question.logs.push(logIdOf(currentDrill(directory).log));
  }
  if (!exam.runningSince) runClock(exam);
  await writeExam(home, exam);
}

async function end({ home, directory }: CommandContext, exam: Exam): Promise<void> {
  if (exam.endedAt) return;
  if (openLog(directory)?.read()[0].exam === exam.id) await stopDrill(directory);
  pauseClock(exam);
  exam.endedAt = new Date().toISOString();
  await writeExam(home, exam);
}
