import {
  type Exam,
  type ExamQuestion,
  openQuestion,
  secondsLeft,
  verifiesPerQuestion,
} from '../../course/exam/exam.ts';
import type { ExamResult } from '../../course/exam/result.ts';
import type { Current } from '../../drill/store/current.ts';
import { clock, counted, escapeControls } from '../../util/text.ts';
import { paint, prose, table } from './print.ts';

export function examStatusOf(exam: Exam) {
  const question = openQuestion(exam) as ExamQuestion;
  return {
    over: false,
    question: exam.questions.indexOf(question) + 1,
    count: exam.questions.length,
    secondsLeft: Math.floor(secondsLeft(exam)),
    verifiesLeft: verifiesPerQuestion - question.verifies,
  };
}

function positionOf(exam: Exam): string {
  const { question, count, secondsLeft, verifiesLeft } = examStatusOf(exam);
  return `Question ${question} of ${count}. ${clock(secondsLeft)} left in all, and ${counted(verifiesLeft, 'verify', 'verifies')} for this question.`;
}

export const examStatusText = (exam: Exam): string =>
  prose(
    `${positionOf(exam)} ${exam.runningSince ? 'The clock runs even while no terminal is open.' : 'The clock stands until this question is set up.'} \`faultdrill exam\` goes on.`,
  );

export const examRules = ({ passMark }: Exam): string =>
  [
    'Exam rules',
    `- There are no hints. Each question has ${verifiesPerQuestion} verifies, and only \`solved\` counts. To pass, solve ${passMark}% of the questions.`,
    '- One clock runs for all questions, even while no terminal is open. It stops only while the next question is set up.',
    '- `faultdrill exam next` goes to the next question, and you cannot come back. `faultdrill exam status` shows the time.',
  ].join('\n');

export const questionText = (exam: Exam, { started, ready }: Current): string =>
  `\n${paint('bold', escapeControls(started.title))}\n\n${prose(`${ready.briefing}\n\n${examRules(exam)}\n\n${positionOf(exam)}`)}\n`;

/** Takes the place of a verdict's usual conclusion. */
export function examConclusion(exam: Exam, question: ExamQuestion): string {
  const open = openQuestion(exam);
  if (open === question) return positionOf(exam);
  const closed = question.solved ? 'This question is solved.' : 'This question is closed.';
  return `${closed} Run \`faultdrill exam next\` ${open ? `for the next one. ${clock(secondsLeft(exam))} left` : 'to see your result'}.`;
}

const verdictOf = (passed: boolean): string => (passed ? 'pass' : 'FAIL');

export function resultText({
  course,
  passed,
  solved,
  count,
  passMark,
  secondsUsed,
  topics,
  questions,
}: ExamResult): string {
  const summary = `${solved} of ${count} solved, in ${clock(secondsUsed)}. The pass mark is ${passMark}%.`;
  return [
    `\n${paint('bold', `Exam: ${escapeControls(course)}`)}`,
    table([
      ['Result', 'Solved', 'Topic'],
      ...topics.map((each) => [verdictOf(each.passed), `${each.solved} of ${each.count}`, each.topic]),
    ]),
    table([
      ['Solved', 'For `faultdrill debrief`', 'Question'],
      ...questions.map((each) => [each.solved ? 'yes' : 'no', each.drill ?? 'not reached', each.title]),
    ]),
    `${paint([passed ? 'green' : 'red', 'bold'], verdictOf(passed))}: ${summary}`,
  ].join('\n\n');
}
