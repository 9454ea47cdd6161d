import { setTimeout as pause } from 'node:timers/promises';
import { collectAudit } from '../../drill/lifecycle/collect-audit.ts';
import { lockOf } from '../../drill/store/current.ts';
import { currentOutage } from '../../drill/store/events.ts';
import { exitFor, type Report } from '../../drill/store/verdict.ts';
import { verify } from '../../drill/verify/verify.ts';
import { isHeld } from '../../util/lock.ts';
import { exit, messageOf, Problem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { reportText } from '../output/drill.ts';
import { printResult, prose } from '../output/print.ts';
import { openDrill } from './shared/open-drill.ts';

export async function run(context: CommandContext): Promise<number> {
  const { json, watch } = context.options;
  let last: Report | undefined;
  const finish = (report: Report) => {
    if (json || !watch) printResult(context, report, () => reportText(report));
    return exitFor(report);
  };
  if (watch) {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(last ? finish(last) : 130));
  }

  for (;;) {
    // Opened anew each time, because the drill may be reset or stopped under a watch.
    const { drill, log, ready } = await openDrill(context);
    let told = false;
    const report = await verify(drill, (what) => {
      if (!told) console.error(prose(`Waiting: ${what}…`));
      told = true;
    });
    if ((await isHeld(lockOf(context.directory))) || currentOutage(log.read())?.at !== ready.at) {
      throw new Problem(
        'The drill was being changed by another command, so nothing was judged.',
        'Let that finish, then verify again.',
        exit.usage,
      );
    }
    if (outline(report) !== outline(last)) {
      if (watch) (json ? console.error : console.log)(`${reportText(report)}\n`);
      const record = async () => {
        log.append({ type: 'verified', ...report });
        if (report.status !== 'unknown') await collectAudit(context.directory, drill.environment);
      };
      await record().catch((error) =>
        console.error(prose(`This verdict is not in your progress: ${messageOf(error)}`)),
      );
    }
    last = report;
    const clusterIsDead = report.checks.some(({ id }) => id === 'cluster');
    if (!watch || report.status === 'solved' || clusterIsDead) return finish(report);
    await pause(1500);
  }
}

const outline = (report?: Report): string | undefined =>
  report?.checks.map(({ id, status }) => `${id} ${status}`).join();
