import type { Fault } from '../../api/fault.ts';
import type { ScenarioParams } from '../../api/params.ts';
import type { AuditEntry } from '../../cluster/audit.ts';
import type { Report } from './verdict.ts';

/** Which drill to play. The same choice always gives the same drill. */
export interface Choice {
  scenario: string;
  seed: number;
  /** For a mystery: how many faults. */
  faults?: number;
  /** For a mystery: whether it was drawn only from faults that fit in a namespace. */
  shared?: boolean;
  /** For a mystery: the pool that it was drawn from. The first release logged none, and always used `v1`. */
  pool?: string;
  /** For a mystery: the scenarios whose faults were drawn. These are replayed, and never drawn again. */
  drawn?: string[];
  /** For a mystery that drew from a user's scenarios: their folders. */
  drawnFolders?: string[];
  /** For a user's scenario: the folder that it was loaded from. */
  folder?: string;
}

/** The parts of a fault that a debrief needs. They are logged, so that a debrief stays the same if the scenario changes. */
export type FaultRecord = Pick<Fault, 'id' | 'lesson' | 'fixes' | 'culprits' | 'repairs' | 'hop'>;

export interface Started extends Choice {
  type: 'started';
  format: number;
  title: string;
  minutes: number;
  /** The cluster's version. Logs of the first release have none. */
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
  | ({ type: 'verified' } & Report)
  | { type: 'api'; entry: AuditEntry }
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

/** The faults that a facilitator has added to the current outage. */
export const addedFaults = (events: DrillEvent[]): string[] =>
  eventsOf(events.slice(events.findLastIndex(({ type }) => type === 'ready')), 'added').map(({ answer }) => answer.id);

export const faultRecordOf = ({ id, lesson, fixes, culprits, repairs, hop }: Fault): FaultRecord => ({
  id,
  lesson,
  fixes,
  culprits,
  repairs,
  hop,
});
