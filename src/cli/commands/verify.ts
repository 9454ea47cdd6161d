import { setTimeout as pause } from 'node:timers/promises';
import { holderOf } from '../../cluster/lock.ts';
import { lockOf } from '../../drill/current.ts';
import { standingOutage } from '../../drill/events.ts';
import { harvest } from '../../drill/harvest.ts';
import { exitFor, type Report } from '../../drill/verdict.ts';
import { verify } from '../../drill/verify.ts';
import { exit, messageOf, Problem } from '../../kit/problem.ts';
import type { Context } from '../context.ts';
import { openDrill } from '../drill.ts';
import { answer, prose } from '../print.ts';
import { reportText } from '../views.ts';

export async function run(context: Context): Promise<number> {
  const { json, watch } = context.options;
  let last: Report | undefined;
  const finish = (report: Report) => {
    if (json || !watch) answer(context, report, () => reportText(report));
    return exitFor[report.status];
  };
  if (watch) {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(last ? finish(last) : 130));
  }

  for (;;) {
    // Opened anew each time, because the drill may be reset or stopped under a watch.
    const { stage, log, ready } = await openDrill(context);
    let told = false;
    const report = await verify(stage, (what) => {
      if (!told) console.error(prose(`Waiting: ${what}…`));
      told = true;
    });
    if (standingOutage(log.read())?.at !== ready.at || holderOf(lockOf(context.slot))?.doing.includes('drill')) {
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
        if (report.status !== 'unknown') await harvest(context.slot, stage.site);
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
