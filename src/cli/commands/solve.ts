import { exitFor } from '../../drill/store/verdict.ts';
import { withCommands } from '../../drill/verify/hint.ts';
import { solve } from '../../drill/verify/solve.ts';
import { exit, Problem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { reportText } from '../output/drill.ts';
import { printResult, prose } from '../output/print.ts';
import { agrees, progressFor } from '../output/progress.ts';
import { openDrill } from './shared/open-drill.ts';

export async function run(context: CommandContext): Promise<number> {
  const { drill, log } = await openDrill(context);
  if (!context.options.yes) {
    if (!context.terminal)
      throw new Problem(
        '`solve` gives the answer away, and there is no terminal to ask on.',
        'Run `faultdrill solve --yes`.',
        exit.usage,
      );
    if (!(await agrees('Show the answer and apply it?'))) return exit.negative;
  }
  const answers = drill.plan.faults.map(
    ({ lesson, fixes: [fix] }) => `${lesson.cause}\n\n${withCommands(`${fix.title}:`, fix.run)}`,
  );
  if (!context.options.json) console.log(`${prose(answers.join('\n\n'))}\n`);
  const report = await solve(drill, log, progressFor(context));
  const inTheWay =
    report.status === 'solved' ? '' : '\nAn earlier change is in the way. Run `faultdrill reset`, then `solve` again.';
  printResult(context, { ...report, answers }, () => reportText(report) + inTheWay);
  return exitFor(report);
}
