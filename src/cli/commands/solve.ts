import { refuseInExam } from '../../course/exam/rules.ts';
import { currentDrill } from '../../drill/store/current.ts';
import { exitFor } from '../../drill/store/verdict.ts';
import { solve } from '../../drill/verify/solve.ts';
import { exit, UsageProblem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { reportText } from '../output/drill.ts';
import { answerOf } from '../output/hint.ts';
import { printResult, prose } from '../output/print.ts';
import { progressFor } from '../output/spinner.ts';
import { confirm } from '../prompts/confirm.ts';
import { askForDiagnosis } from './shared/diagnosis.ts';
import { openDrill } from './shared/open-drill.ts';

export async function run(context: CommandContext): Promise<number> {
  refuseInExam(context.home, currentDrill(context.directory).started, '`solve`');
  const { drill, log } = await openDrill(context);
  if (!context.options.yes) {
    if (!context.terminal)
      throw new UsageProblem(
        '`solve` shows the answer, and there is no terminal to ask for confirmation.',
        'Run `faultdrill solve --yes`.',
      );
    if (!(await confirm('Show the answer and apply it?'))) return exit.negative;
  }
  await askForDiagnosis(context, log);
  const answers = drill.plan.faults.map(answerOf);
  if (!context.options.json) console.log(`${prose(answers.join('\n\n'))}\n`);
  const report = await solve(drill, log, progressFor(context));
  const advice =
    report.status === 'solved'
      ? ''
      : '\nAn earlier change may stop this fix from working. Run `faultdrill reset`, then `solve` again.';
  printResult(context, { ...report, answers }, () => reportText(report) + advice);
  return exitFor(report);
}
