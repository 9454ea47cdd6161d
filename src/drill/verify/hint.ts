import type { Fault } from '../../api/fault.ts';
import type { RunningDrill } from '../running.ts';
import { eventsOf } from '../store/events.ts';
import type { DrillLog } from '../store/log.ts';
import { type HintTopic, topicOf } from './hint-topic.ts';

export interface GivenHint {
  /** From 1 to `stages`. It is 0 for a text that is not about a fault, and costs nothing. */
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

/** The hint that fits the drill as it is now. */
export async function dueHint(drill: RunningDrill, log: DrillLog): Promise<DueHint> {
  return nextHint(await topicOf(drill), eventsOf(log.read(), 'hint'), drill.plan.faults);
}

export function nextHint(
  { fault, note, firstStage = 1 }: HintTopic,
  taken: Pick<DueHint, 'fault' | 'stage'>[],
  faults: Fault[] = [],
): DueHint {
  if (!fault) return { stage: 0, text: note ?? '', fault: '', isNew: false };
  const texts = hintsOf(fault);
  const reached = Math.max(0, ...taken.filter((hint) => hint.fault === fault.id).map(({ stage }) => stage));
  // Two faults may have a hint with the same text. It is given only once.
  const read = taken.flatMap((hint) =>
    faults.filter(({ id }) => id === hint.fault).map((other) => hintsOf(other)[hint.stage - 1]),
  );
  const index = texts.findIndex((text, index) => index >= Math.max(reached, firstStage - 1) && !read.includes(text));
  const text = [note, texts.at(index)].filter(Boolean).join('\n\n');
  return { stage: index < 0 ? stages : index + 1, text, fault: fault.id, isNew: index >= 0 };
}

export function takeHint(log: DrillLog, { fault, isNew, ...hint }: DueHint, cost?: number): GivenHint {
  if (isNew) log.append({ type: 'hint', fault, cost, ...hint });
  return hint;
}
