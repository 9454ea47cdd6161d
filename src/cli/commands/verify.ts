import { setTimeout as pause } from 'node:timers/promises';
import { refuseInExam, verifyInExam } from '../../course/exam/rules.ts';
import { latestExam } from '../../course/exam/store.ts';
import { recordVerdict } from '../../drill/record/changes.ts';
import { currentDrill, lockOf } from '../../drill/store/current.ts';
import { currentOutage } from '../../drill/store/events.ts';
import { exitFor, type Report } from '../../drill/store/verdict.ts';
import { presentFaults } from '../../drill/verify/gate.ts';
import { verify } from '../../drill/verify/verify.ts';
import { isHeld } from '../../util/lock.ts';
import { messageOf, UsageProblem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { reportText } from '../output/drill.ts';
import { examConclusion } from '../output/exam.ts';
import { printResult, prose } from '../output/print.ts';
import { openDrill } from './shared/open-drill.ts';

export async function run(context: CommandContext): Promise<number> {
  const { directory, home, options } = context;
  const { json, watch } = options;
  const { started, log } = currentDrill(directory);
  if (watch) refuseInExam(home, started, '`verify --watch`');
  const exam = started.exam && latestExam(directory);
  if (exam && !exam.endedAt && !watch) {
    const { report, exam, question } = await verifyInExam(directory, log, () => verifyOnce(context));
    printResult(context, report, () => reportText(report, examConclusion(exam, question)));
    return exitFor(report);
  }

  let last: Report | undefined;
  const finish = (report: Report) => {
    if (json || !watch) printResult(context, report, () => reportText(report));
    return exitFor(report);
  };
  if (watch) {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(last ? finish(last) : 130));
  }
  for (;;) {
    let hasDisrupted = false;
    const report = await verifyOnce(context, last, () => (hasDisrupted = true));
    last = report;
    const clusterIsDown = report.checks.some(({ id }) => id === 'cluster');
    if (!watch || report.status === 'solved' || clusterIsDown || hasDisrupted) return finish(report);
    await pause(1500);
  }
}

/** Judges the drill, and logs the verdict if it differs from `last`. */
async function verifyOnce(context: CommandContext, last?: Report, onDisrupt?: () => void): Promise<Report> {
  const { json, watch } = context.options;
  // The drill is opened again each time, because another command may reset or stop it during --watch.
  const { drill, log, ready } = await openDrill(context);
  const askedAt = new Date();
  let reportedWait = false;
  const onWait = (what: string) => {
    if (!reportedWait) console.error(prose(`Waiting: ${what}…`));
    reportedWait = true;
  };
  const announce = (sentence: string) => {
    console.error(prose(sentence));
    onDisrupt?.();
  };
  // `--watch` disrupts the app only once, when the cause is gone, and then it ends.
  const mayDisrupt =
    !watch ||
    (await presentFaults(drill).then(
      ({ length }) => length === 0,
      () => false,
    ));
  const report = await verify(drill, onWait, mayDisrupt ? announce : undefined);
  if ((await isHeld(lockOf(context.directory))) || currentOutage(log.read())?.at !== ready.at) {
    throw new UsageProblem(
      'Another command was changing the drill, so there is no verdict.',
      'Wait for that command to finish, then run `verify` again.',
    );
  }
  if (statusesOf(report) !== statusesOf(last)) {
    if (watch) (json ? console.error : console.log)(`${reportText(report)}\n`);
    await recordVerdict(log, drill, report, askedAt).catch((error) =>
      console.error(prose(`This verdict could not be saved to your history: ${messageOf(error)}`)),
    );
  }
  return report;
}

const statusesOf = (report?: Report): string | undefined =>
  report?.checks.map(({ id, status }) => `${id} ${status}`).join();
