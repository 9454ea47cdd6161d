import type { DrillEvent } from '../drill/store/events.ts';
import type { Activity } from './activity.ts';
import { describeChange, objectOf } from './describe.ts';

export interface TimelineEntry {
  /** Seconds since the outage was first confirmed. */
  seconds: number;
  kind: 'start' | 'look' | 'change' | 'node' | 'traffic' | 'hint' | 'verify' | 'reset' | 'solve' | 'stop';
  text: string;
  /** Set on important entries, to say why they are important. */
  note?: string;
}

/** When it happened. A fix counts from the time when `verify` was asked for, because verifying may wait for a rollout. */
export const timeOf = (event: DrillEvent): string =>
  event.type === 'node' ? event.entry.at : (event.type === 'verified' && event.askedAt) || event.at;

/** One kubectl command makes several requests, so reads within this many seconds are merged into one entry. */
const mergeSeconds = 1.5;

/** `notes` maps the important events and activities to their notes. */
export function timelineOf(
  events: DrillEvent[],
  activities: Activity[],
  notes: Map<object, string>,
  since: (at: string) => number,
): TimelineEntry[] {
  const entries = [
    ...events.flatMap((event) => {
      const described = describeEvent(event, events);
      return described ? [{ ...described, source: event, at: timeOf(event) }] : [];
    }),
    ...activities.map((activity) => ({
      kind: activity.effect === 'look' ? ('look' as const) : ('change' as const),
      text: activity.effect === 'look' ? objectOf(activity) : describeChange(activity),
      source: activity,
      at: activity.at,
    })),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));

  const timeline: TimelineEntry[] = [];
  let looks = { seen: new Set<string>(), until: -Infinity };
  for (const { kind, text, source, at } of entries) {
    const [seconds, note, last] = [since(at), notes.get(source), timeline.at(-1)];
    if (kind === 'look' && last?.kind === 'look' && (seconds <= looks.until || last.text === text)) {
      looks.seen.add(text);
      last.text = listed(looks.seen);
      last.note ??= note;
    } else {
      looks = { seen: new Set([text]), until: seconds + mergeSeconds };
      timeline.push({ seconds, kind, text, note });
    }
  }
  return timeline;
}

function listed(seen: Set<string>): string {
  const names = [...seen];
  return names.slice(0, 6).join(', ') + (names.length > 6 ? ` and ${names.length - 6} more` : '');
}

type Described = Pick<TimelineEntry, 'kind' | 'text'>;

function describeReady(ready: DrillEvent, events: DrillEvent[]): Described {
  const last = events.slice(0, events.indexOf(ready)).findLast(({ type }) => type === 'ready' || type === 'added');
  if (!last) return { kind: 'start', text: 'the outage is confirmed' };
  const removed = last.type === 'added' ? ', which removed the fault that the facilitator had added' : '';
  return { kind: 'reset', text: `the drill was reset${removed}` };
}

function describeEvent(event: DrillEvent, events: DrillEvent[]): Described | undefined {
  switch (event.type) {
    case 'ready':
      return describeReady(event, events);
    case 'hint':
      return { kind: 'hint', text: event.cost === 0 ? `got hint ${event.stage} for free` : `took hint ${event.stage}` };
    case 'verified':
      return { kind: 'verify', text: event.status };
    case 'node':
      return { kind: 'node', text: `${event.entry.node ? `${event.entry.node}: ` : ''}${event.entry.command}` };
    case 'traffic':
      return { kind: 'traffic', text: event.flows ? 'up' : 'down' };
    case 'added':
      return { kind: 'reset', text: 'the facilitator added a fault' };
    case 'revealed':
      return { kind: 'solve', text: 'asked for the answer' };
    case 'stopped':
      return { kind: 'stop', text: 'the drill ended' };
    default:
      return undefined;
  }
}
