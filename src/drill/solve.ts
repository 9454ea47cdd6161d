import { messageOf } from '../kit/problem.ts';
import type { Progress } from '../kit/progress.ts';
import type { DrillLog } from './log.ts';
import type { Stage } from './stage.ts';
import type { Report } from './verdict.ts';
import { presentFaults, verify } from './verify.ts';

/** Applies the first fix of each fault that needs it, and judges the result like any other. */
export async function solve(stage: Stage, log: DrillLog, progress: Progress): Promise<Report> {
  const present = await presentFaults(stage);
  log.append({ type: 'revealed' });
  const apply = async (faults: typeof present) => {
    for (const {
      fixes: [fix],
    } of faults) {
      // The player may have done part of it already. Whether that matters is for `verify` to say.
      await progress
        .step(fix.title, () => stage.desk.asPlayer(fix.run))
        .catch((error) => progress.note(messageOf(error)));
    }
    return progress.step('Verifying', () => verify(stage));
  };
  let report = await apply(present);
  // A fault that was only worked around does not count as present.
  const others = stage.plan.faults.filter((fault) => !present.includes(fault));
  if (report.status !== 'solved' && others.length > 0) report = await apply(others);
  log.append({ type: 'verified', ...report });
  return report;
}
