import type { Fault, ScenarioParams } from '../../api/scenario.ts';
import type { AuditEntry } from '../../cluster/audit.ts';
import type { Report } from '../verify/verdict.ts';

/** Which drill to play. The same choice always gives the same drill. */
export interface Choice {
  scenario: string;
  seed: number;
  /** For a mystery: how many faults. */
  faults?: number;
  /** For a mystery: whether it was drawn only from faults that fit in a namespace. */
  shared?: boolean;
  /** For a user's scenario: the folder that it was loaded from. */
  folder?: string;
}

/** What a debrief needs of a fault, kept in the log so that it reads the same after the scenario has changed. */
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
  /** How long the cluster's audit log was. A shared cluster shows us none. */
  audited: number | null;
}

export type EventData =
  | Started
  | Ready
  | { type: 'hint'; fault: string; stage: number; text: string /** Where a game day sets it. */; cost?: number }
  | { type: 'added'; answer: FaultRecord }
  | { type: 'opened' /** What a game day's clock said as it started or went on. */; clock: number }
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

/** The outage that is in place, unless a reset has begun since. */
export function currentOutage(events: DrillEvent[]): (Ready & DrillEvent) | undefined {
  const last = events.findLast(({ type }) => type === 'ready' || type === 'reset');
  return last?.type === 'ready' ? last : undefined;
}

/** The faults that a facilitator has added to it. */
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
