import { isOver } from '../../course/exam/exam.ts';
import { resultOf } from '../../course/exam/result.ts';
import { readExams } from '../../course/exam/store.ts';
import { progressCsv, progressHtml, progressMarkdown } from '../../debrief/progress-report.ts';
import { exit } from '../../util/problem.ts';
import { quote } from '../../util/quote.ts';
import { toJson } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';
import { exportReport } from '../output/export.ts';
import { learningText } from '../output/learning.ts';
import { reportProblems } from '../output/print.ts';
import { openCurriculum, readLearning } from './shared/learning.ts';

export async function run(context: CommandContext): Promise<number> {
  const { learner, course } = context.options;
  const { unread, ...learning } = readLearning(context, await openCurriculum(context));
  const { exams: all, problems } = readExams(context.home);
  const exams = all.filter(isOver).map(resultOf);
  reportProblems(problems);
  await exportReport(context, {
    text: () => learningText(learning, exams, `faultdrill play${course ? ` --course ${quote(course)}` : ''}`),
    md: () => progressMarkdown(learning, learner),
    html: () => progressHtml(learning, learner),
    csv: () => progressCsv(learning),
    json: () => toJson({ learner, ...learning, exams }),
  });
  return unread + problems.length > 0 ? exit.usage : exit.ok;
}
