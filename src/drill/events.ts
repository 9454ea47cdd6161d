import type { AuditEntry } from '../cluster/audit.ts';
import type { Fault, Setting } from '../kit/scenario.ts';
import type { Report } from './verdict.ts';

/** Which drill to play. The same choice always gives the same drill. */
export interface Choice {
  scenario: string;
  seed: number;
  /** For a mystery: how many faults. */
  faults?: number;
  /** For a user's scenario: the folder that it was loaded from. */
  folder?: string;
}

/** What a debrief needs of a fault, kept in the log so that it reads the same after the scenario has changed. */
export type Answer = Pick<Fault, 'id' | 'lesson' | 'fixes' | 'culprits' | 'repairs' | 'hop'>;

export interface Started extends Choice {
  type: 'started';
  format: number;
  title: string;
  minutes: number;
}

/** The outage is confirmed, after `started` or `reset`. */
export interface Ready extends Pick<Setting, 'namespace' | 'images'> {
  type: 'ready';
  url: string | null;
  workspace: string | null;
  briefing: string;
  answers: Answer[];
  /** How long the cluster's audit log was. */
  audited: number;
}

export type Happening =
  | Started
  | Ready
  | { type: 'hint'; fault: string; stage: number; text: string }
  | ({ type: 'verified' } & Report)
  | { type: 'api'; entry: AuditEntry }
  | { type: 'revealed' | 'reset' | 'stopped' };

export type DrillEvent = Happening & { at: string };

export function eventsOf<Type extends DrillEvent['type']>(
  events: DrillEvent[],
  type: Type,
): (DrillEvent & { type: Type })[] {
  return events.filter((event): event is DrillEvent & { type: Type } => event.type === type);
}
