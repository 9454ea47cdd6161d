import type { Fault } from '../../api/fault.ts';
import type { ScenarioParams } from '../../api/params.ts';
import type { NodeCommand } from '../../cluster/node-history.ts';
import { gatesOf } from '../plan/checks.ts';
import type { Command } from './command.ts';
import type { LoggedRequest } from './request.ts';
import type { Report } from './verdict.ts';

/** Which drill to play. The same choice always gives the same drill. */
export interface Choice {
  scenario: string;
  seed: number;
  /** For a mystery: how many faults. */
  faults?: number;
  /** For a mystery: whether it was drawn only from faults that fit in a namespace. */
  shared?: boolean;
  /** For a mystery: the pool that it was drawn from. */
  pool?: string;
  /** For a mystery: the scenarios whose faults were drawn. These are replayed, and never drawn again. */
  drawn?: string[];
  /** For a mystery that drew from a user's scenarios: their folders. */
  drawnFolders?: string[];
  /** For a user's scenario: the folder that it was loaded from. */
  folder?: string;
  /** Set if the player did not name the scenario. Its id is then not shown until the drill is over. */
  hidden?: boolean;
  /** The id of the exam that the drill is a question of. */
  exam?: string;
}

/** The parts of a fault that a debrief needs. They are logged, so that a debrief stays the same if the scenario changes. */
export interface FaultRecord extends Pick<Fault, 'id' | 'lesson' | 'fixes' | 'culprits' | 'repairs' | 'hop' | 'needs'> {
  /** What the fault changed in the manifests. */
  fields: BrokenField[];
  /** Set if the fault has a gate, so that the API server need not answer during its outage. */
  stopsApiServer?: boolean;
  /** Whether the fault is a value that a command can print. */
  hasValue?: boolean;
}

export interface BrokenField {
  kind: string;
  name: string;
  /** It is empty if the fault added or removed the whole object. */
  path: string[];
}

/** How an object, a file on the node or the node's firewall differs from the start of the outage. */
export interface NetChange {
  /** The fault whose fix it belongs to, if any. */
  fault?: string;
  /** What was changed. The title may add what became of it. */
  name: string;
  title: string;
  /** It is null if only the requests are known. `madeAt` then has the time of each. */
  diff: string | null;
  madeAt?: string[];
  /** For an object: its name in the API, and the fields that differ. */
  object?: { resource: string; namespace?: string; name: string };
  paths?: string[][];
  /** Set on an object that has no part in any fault or fix. */
  costsPoints?: boolean;
}

export interface Started extends Choice {
  type: 'started';
  format: number;
  title: string;
  minutes: number;
  topics: string[];
  /** The cluster's version, if it is known. */
  kubernetes?: string;
}

/** The outage is confirmed, after `started` or `reset`. */
export interface Ready extends Pick<ScenarioParams, 'namespace' | 'images'> {
  type: 'ready';
  url: string | null;
  workspace: string | null;
  briefing: string;
  answers: FaultRecord[];
  /** The length of the cluster's audit log. It is null on a shared cluster, where we cannot read that log. */
  audited: number | null;
}

export type EventData =
  | Started
  | Ready
  | { type: 'hint'; fault: string; stage: number; text: string /** A game day may set the cost. */; cost?: number }
  | { type: 'added'; answer: FaultRecord }
  | { type: 'opened' /** The game day's clock when it started or resumed. */; clock: number }
  | { type: 'closed' /** The game day's clock when it stopped. */; clock: number }
  | ({ type: 'verified' /** When it was asked for. */; askedAt: string } & Report)
  | { type: 'traffic' /** A game day measures it all the time, and logs each change. */; flows: boolean }
  | { type: 'diagnosis' /** What the player thought the cause was, before they saw it. */; text: string }
  | { type: 'changes'; changes: NetChange[] }
  | { type: 'node'; entry: NodeCommand }
  | { type: 'api'; entry: LoggedRequest }
  | { type: 'command'; entry: Command }
  | { type: 'revealed' | 'reset' | 'stopped' };

export type DrillEvent = EventData & { at: string };

export function eventsOf<Type extends DrillEvent['type']>(
  events: DrillEvent[],
  type: Type,
): (DrillEvent & { type: Type })[] {
  return events.filter((event): event is DrillEvent & { type: Type } => event.type === type);
}

/** The `ready` event of the current outage. Returns undefined if a reset has begun since. */
export function currentOutage(events: DrillEvent[]): (Ready & DrillEvent) | undefined {
  const last = events.findLast(({ type }) => type === 'ready' || type === 'reset');
  return last?.type === 'ready' ? last : undefined;
}

/** The events since the outage was last confirmed. */
export const sinceReady = (events: DrillEvent[]): DrillEvent[] =>
  events.slice(
    Math.max(
      0,
      events.findLastIndex(({ type }) => type === 'ready'),
    ),
  );

/** The faults that a facilitator has added to the current outage. */
export const addedFaults = (events: DrillEvent[]): string[] =>
  eventsOf(sinceReady(events), 'added').map(({ answer }) => answer.id);

/** The faults of the latest outage. A reset removes those that a facilitator added before it. */
export const currentFaults = (events: DrillEvent[]): FaultRecord[] =>
  sinceReady(events).flatMap((event) =>
    event.type === 'ready' ? event.answers : event.type === 'added' ? event.answer : [],
  );

export function faultRecordOf(fault: Fault, fields: BrokenField[] = [], hasValue = false): FaultRecord {
  const { id, lesson, fixes, culprits, repairs, hop, needs } = fault;
  return {
    id,
    lesson,
    fixes,
    culprits,
    repairs,
    hop,
    needs,
    fields,
    hasValue,
    stopsApiServer: gatesOf(fault).length > 0 || undefined,
  };
}
