import type { Fault } from '../../api/fault.ts';
import type { RunningDrill } from '../running.ts';
import { eventsOf } from '../store/events.ts';
import type { DrillLog } from '../store/log.ts';
import { isTrueNow } from './hint-commands.ts';
import { causeStage, type HintTopic, topicOf } from './hint-topic.ts';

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

/** The hint that fits the drill as it is now. One whose commands would not show what it says is not sold. */
export async function dueHint(drill: RunningDrill, log: DrillLog): Promise<DueHint> {
  const { plan, context } = drill;
  const [{ others = [], ...topic }, taken] = [await topicOf(drill), eventsOf(log.read(), 'hint')];
  const isTrue = ({ fault, stage, isNew }: DueHint) => {
    const hint = isNew ? plan.faults.find(({ id }) => id === fault)?.hints[stage - 1] : undefined;
    return !hint || isTrueNow(context, hint);
  };
  const due = (each: HintTopic) => nextHint(each, taken, plan.faults);
  const first = due(topic);
  if (await isTrue(first)) return first;
  // Two faults may have the same symptoms, and then only the commands tell which one shows.
  for (const fault of others) if (await isTrue(due({ fault }))) return due({ fault });
  const skipped = 'The earlier hints are left out, because their commands would not show now what they say.';
  for (let stage = first.stage + 1; stage <= causeStage; stage += 1) {
    const later = due({ ...topic, note: [topic.note, skipped].filter(Boolean).join(' '), firstStage: stage });
    if (await isTrue(later)) return later;
  }
  // The cause is present, so what its hint says is true without the commands.
  const cause = due({ ...topic, firstStage: causeStage });
  const text = topic.fault?.hints[cause.stage - 1]?.text;
  return text ? { ...cause, text: [topic.note, text].filter(Boolean).join('\n\n') } : cause;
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
