import { messageOf } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import { recordVerdict } from '../record/changes.ts';
import type { RunningDrill } from '../running.ts';
import type { DrillLog } from '../store/log.ts';
import type { Report } from '../store/verdict.ts';
import { presentFaults } from './gate.ts';
import { verify } from './verify.ts';

/** Applies the first fix of each fault that needs it, and judges the result like any other. */
export async function solve(drill: RunningDrill, log: DrillLog, progress: Progress): Promise<Report> {
  const present = await presentFaults(drill);
  log.append({ type: 'revealed' });
  const apply = async (faults: typeof present) => {
    for (const fix of faults.map(({ fixes }) => fixes[0])) {
      // The player may have done part of it already. `verify` decides whether that matters.
      await progress
        .step(fix.title, () => drill.shell.asPlayer(fix.run))
        .catch((error) => progress.note(messageOf(error)));
    }
    return progress.step('Verifying', () => verify(drill, undefined, progress.note));
  };
  let report = await apply(present);
  // A fault that was only worked around does not count as present.
  const others = drill.plan.faults.filter((fault) => !present.includes(fault));
  if (report.status !== 'solved' && others.length > 0) report = await apply(others);
  await recordVerdict(log, drill, report, new Date());
  return report;
}
