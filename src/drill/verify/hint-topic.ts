// Looks at the live drill, to decide what a hint should be about.

import type { Fault } from '../../api/fault.ts';
import { shows } from '../../api/observation.ts';
import { scaled } from '../../util/deadline.ts';
import { poll } from '../../util/poll.ts';
import type { RunningDrill } from '../running.ts';
import type { Result } from '../store/verdict.ts';
import { checksOverTime, mismatch } from './confirm.ts';
import { closedGate, presentFaults } from './gate.ts';
import { allPass, observeAll } from './observe.ts';
import { observePaths } from './paths.ts';
import { awaitedPods, describePending, pendingIn } from './pending.ts';
import { outageLimits } from './stuck-pods.ts';
import { verify } from './verify.ts';

export interface HintTopic {
  /** Without a fault, the note is all that there is to say. */
  fault?: Fault;
  /** What is different now from the outage that the fault's hints describe. */
  note?: string;
  firstStage?: number;
  /** The other faults whose symptoms show too. */
  others?: Fault[];
}

/** The hints before this one describe symptoms. This one describes the cause. */
export const causeStage = 3;

/** The general guards that notice what a player has removed or broken. */
const damageGuards = ['components', 'intact', 'kept', 'safe', 'accounted'];

const failed = (results: Result[]): Result[] => results.filter(({ status }) => status === 'fail');
const listOf = (results: Result[]): string => results.map(({ evidence }) => `- ${evidence}`).join('\n');

export async function topicOf(drill: RunningDrill): Promise<HintTopic> {
  const present = await presentFaults(drill);
  if (present.length === 0) return whatIsLeft(drill);
  const awaited = await awaitedPods(drill, present);
  if (awaited) return { note: describePending(awaited) };

  // The symptoms of the next fault show only when the pods from the last fix are up.
  const pending = pendingIn(drill, outageLimits);
  await poll(pending, (found) => !found, { seconds: scaled(15) });
  const paths = await observePaths(drill);
  // A hint disrupts nothing, so it assumes that a fault which shows only over time still would.
  const [showing, ...others] = present.filter(
    (fault, index) =>
      !mismatch(fault, paths, present.slice(index + 1)) ||
      (allPass(paths) && checksOverTime(drill.plan, fault).length > 0),
  );
  if (showing) return { fault: showing, others };

  const [fault] = present as [Fault];
  if (allPass(paths))
    return {
      fault,
      firstStage: causeStage,
      note: 'Traffic flows for now, but the cause of the outage is still there.',
    };
  const unusual = failed(paths).filter((result) => !shows(fault.symptoms[result.id], result));
  const now = unusual.length > 0 ? `This is new:\n${listOf(unusual.slice(0, 2))}\n\n` : '';
  return {
    fault,
    note: `The symptoms have changed since the outage began. ${now}The cause is still there. This hint describes the outage as it began. To bring that back, ${drill.shell.howToReset}.`,
  };
}

/** No cause is present, so a hint about one would be of no use. Only a fault's own guard may still call for one. */
async function whatIsLeft(drill: RunningDrill): Promise<HintTopic> {
  const { faults, checks: verifiers } = drill.plan;
  const { status, checks } = await verify(drill);
  if (status === 'solved') return { note: 'Nothing is left to fix. Run `verify`.' };
  // The status is `unknown` if a check that disrupts the app was left out.
  if (status !== 'broken' && failed(checks).length > 0) {
    const note = `Traffic flows. This is left to do:\n${listOf(failed(checks))}`;
    const fault = faults.find(({ checks: own = [] }) =>
      own.some(({ id }) => failed(checks).some((each) => each.id === id)),
    );
    return fault
      ? { note: `${note}\n\nThis hint describes the outage as it began.`, fault, firstStage: causeStage }
      : { note };
  }

  const obstacles = failed(checks).filter(({ kind }) => kind === 'guard');
  if (obstacles.length > 0)
    return { note: `The setting has been changed, but that may have had no effect yet:\n${listOf(obstacles)}` };

  const guards = verifiers.filter(({ id }) => damageGuards.includes(id));
  const damage =
    checks.some(({ id }) => id === 'cluster') || (await closedGate(drill))
      ? []
      : failed(await observeAll(drill, guards));
  const undo = `Undo that, or ${drill.shell.howToReset} to begin again.`;
  if (damage.length > 0)
    return { note: `The original cause is gone, but something else has been changed:\n${listOf(damage)}\n\n${undo}` };
  if (status === 'unknown')
    return { note: checks.find((check) => check.status === 'unknown')?.evidence ?? 'Run `verify` again shortly.' };
  return {
    note: `The setting that caused the outage has been changed, but this still fails:\n${listOf(failed(checks).slice(0, 2))}\n\nSo the fix is not complete, or it has a mistake of its own. A running container keeps the variables that it started with, so it may need a restart. To get the original outage back, with its hints, ${drill.shell.howToReset}.`,
  };
}
