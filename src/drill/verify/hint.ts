import type { Fault } from '../../api/fault.ts';
import type { RunningDrill } from '../running.ts';
import { eventsOf } from '../store/events.ts';
import type { DrillLog } from '../store/log.ts';
import { mismatch } from './confirm.ts';
import { awaitedPods, describePending, presentFaults, verify } from './verify.ts';

export interface GivenHint {
  /** From 1 to `stages`, or 0 when there is nothing to do but wait or verify. */
  stage: number;
  text: string;
}

export const stages = 4;

/** Commands are indented, which keeps them from being wrapped. */
export const withCommands = (text: string, run?: string): string =>
  run ? `${text}\n\n${run.replace(/^/gm, '    ')}` : text;

export function hintsOf({ hints, fixes: [fix] }: Fault): string[] {
  return [...hints.map(({ text, run }) => withCommands(text, run)), withCommands(`${fix.title}:`, fix.run)];
}

/** A hint that has not been given yet. */
export interface DueHint extends GivenHint {
  fault: string;
  /** False once a fault's last hint has been taken: asking again repeats it, and costs nothing. */
  isNew: boolean;
}

/** The next hint for the first fault that is still present. */
export async function dueHint(drill: RunningDrill, log: DrillLog): Promise<DueHint> {
  const present = await presentFaults(drill);
  const awaited = present.length > 0 && (await awaitedPods(drill, present));
  if (awaited) return { stage: 0, text: describePending(awaited), fault: '', isNew: false };
  let [fault] = present;
  if (!fault) {
    const { status, checks } = await verify(drill);
    if (status === 'solved')
      return { stage: 0, text: 'Nothing is left to fix. Run `verify`.', fault: '', isNew: false };
    // No cause is present, but the drill is not solved. Either a fix is half done, or the last one is a workaround.
    const { faults } = drill.plan;
    fault = faults.find((each) => !mismatch(each, checks)) ?? (faults.at(-1) as Fault);
  }
  const taken = eventsOf(log.read(), 'hint').filter((hint) => hint.fault === fault.id).length;
  const number = Math.min(taken + 1, stages);
  return { stage: number, text: hintsOf(fault)[number - 1] ?? '', fault: fault.id, isNew: taken < stages };
}

export function takeHint(log: DrillLog, { fault, isNew, ...hint }: DueHint, cost?: number): GivenHint {
  if (isNew) log.append({ type: 'hint', fault, cost, ...hint });
  return hint;
}
