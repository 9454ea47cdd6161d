import { withCommands } from '../../drill/hint.ts';
import { solve } from '../../drill/solve.ts';
import { exitFor } from '../../drill/verdict.ts';
import { exit, Problem } from '../../kit/problem.ts';
import type { Context } from '../context.ts';
import { openDrill } from '../drill.ts';
import { answer, prose } from '../print.ts';
import { agrees, progressFor } from '../progress.ts';
import { reportText } from '../views.ts';

export async function run(context: Context): Promise<number> {
  const { stage, log } = await openDrill(context);
  if (!context.options.yes) {
    if (!context.terminal)
      throw new Problem(
        '`solve` gives the answer away, and there is no terminal to ask on.',
        'Run `faultdrill solve --yes`.',
        exit.usage,
      );
    if (!(await agrees('Show the answer and apply it?'))) return exit.negative;
  }
  const answers = stage.plan.faults.map(
    ({ lesson, fixes: [fix] }) => `${lesson.cause}\n\n${withCommands(`${fix.title}:`, fix.run)}`,
  );
  if (!context.options.json) console.log(`${prose(answers.join('\n\n'))}\n`);
  const report = await solve(stage, log, progressFor(context));
  const inTheWay =
    report.status === 'solved' ? '' : '\nAn earlier change is in the way. Run `faultdrill reset`, then `solve` again.';
  answer(context, { ...report, answers }, () => reportText(report) + inTheWay);
  return exitFor[report.status];
}
