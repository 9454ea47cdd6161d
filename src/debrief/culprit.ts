// Finds when the output of a command first held a fault's value.

import type { NodeCommand } from '../cluster/node-history.ts';
import type { Activity } from '../drill/store/activity.ts';
import { targets } from '../drill/store/activity.ts';
import type { Command } from '../drill/store/command.ts';
import { commandFinder } from '../drill/store/command.ts';
import type { FaultRecord } from '../drill/store/events.ts';

/** Why it is not known when the player first saw a fault, or why the time may be too late. */
export type Doubt =
  /** The player read the fault's object with a program whose output was not recorded. */
  | 'unrecorded read'
  /** The fault is no value in an object or a file: something is missing, or it is inside a program. */
  | 'no value'
  /** The log has no output at all, and the time is worked out from its requests. */
  | 'estimate';

export interface Sighting {
  command?: Command;
  at?: string;
  doubt?: Doubt;
}

/** What the player's commands have left on the cluster's side, whether or not their output was recorded. */
interface Traces {
  looks: Activity[];
  onNodes: NodeCommand[];
}

/** The commands and traces are those between the fault's start and its fix, in order of time. */
export function firstSight(
  fault: FaultRecord,
  commands: Command[],
  { looks, onNodes }: Traces,
  namespace: string,
): Sighting {
  const timeOf = ({ shown }: Command) =>
    Object.hasOwn(shown, fault.id) ? Date.parse(shown[fault.id] ?? '') : Infinity;
  const [command] = commands.filter((each) => timeOf(each) < Infinity).sort((a, b) => timeOf(a) - timeOf(b));
  const at = command?.shown[fault.id];
  if (!fault.hasValue) return { command, at, doubt: fault.hasValue === false ? 'no value' : 'estimate' };

  const commandAt = commandFinder(commands);
  const mayShow = (look: Activity) =>
    fault.culprits.some((ref) =>
      [ref, { ...ref, kind: 'Pod', name: `${ref.name}-*` }].some((each) => targets(look, each, namespace)),
    );
  // A command that changes an object reads it first, and does not print it.
  const isForChange = (look: Activity, index: number) =>
    looks
      .slice(index + 1, index + 4)
      .some(({ effect, at }) => effect !== 'look' && Date.parse(at) - Date.parse(look.at) < 500);
  const reads = [
    ...looks.filter((look, index) => look.effect === 'look' && mayShow(look) && !isForChange(look, index)),
    ...(fault.needs?.includes('node') ? onNodes : []),
  ];
  const isUnrecorded = reads
    .filter((read) => !at || Date.parse(read.at) < Date.parse(command?.at ?? ''))
    .some((read) => commandAt(read.at)?.isCut ?? !commandAt(read.at));
  return { command, at, ...(isUnrecorded && { doubt: 'unrecorded read' }) };
}
