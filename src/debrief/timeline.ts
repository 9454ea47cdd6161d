import type { Activity } from '../drill/store/activity.ts';
import type { DrillEvent } from '../drill/store/events.ts';
import { groupBy } from '../util/group.ts';
import { clock, someOf } from '../util/text.ts';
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
  event.type === 'node' ? event.entry.at : event.type === 'verified' ? event.askedAt : event.at;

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
      return described
        ? [{ ...described, shape: described.text.replace(/\d+/g, ''), source: event, at: timeOf(event) }]
        : [];
    }),
    ...activities.map((activity) => ({
      kind: activity.effect === 'look' ? ('look' as const) : ('change' as const),
      text: activity.effect === 'look' ? objectOf(activity) : describeChange(activity),
      shape: `${activity.effect} ${activity.effect === 'look' ? '' : activity.verb} ${activity.resource}`,
      source: activity,
      at: activity.at,
    })),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));

  const timeline: Shaped[] = [];
  let looks = { seen: new Set<string>(), until: -Infinity };
  for (const { kind, text, shape, source, at } of entries) {
    const [seconds, note, last] = [since(at), notes.get(source), timeline.at(-1)];
    if (kind === 'look' && last?.kind === 'look' && (seconds <= looks.until || last.text === text)) {
      looks.seen.add(text);
      last.text = someOf([...looks.seen], 6);
      last.note ??= note;
    } else {
      looks = { seen: new Set([text]), until: seconds + mergeSeconds };
      timeline.push({ seconds, kind, text, note, shape });
    }
  }
  return folded(timeline);
}

/** Entries of one kind that have the same `shape` are repeats, such as the creation of one ConfigMap after another. */
type Shaped = TimelineEntry & { shape?: string };

/** A person does not do one thing more often than this without a loop. */
const mostRepeats = 20;

/** Of more repeats than that between two resets or hints, only the first and the last are kept. */
function folded(entries: Shaped[]): TimelineEntry[] {
  let part = 0;
  const groups = groupBy(entries, ({ kind, shape, note }) =>
    JSON.stringify([['reset', 'hint'].includes(kind) ? ++part : part, kind, shape, note]),
  );
  const hidden = new Set<Shaped>();
  for (const [first, ...rest] of groups.values()) {
    if (!first || rest.length < mostRepeats) continue;
    const between = rest.slice(0, -1);
    first.text += ` (then ${between.length} more like it, until ${clock(between.at(-1)?.seconds ?? 0)})`;
    for (const entry of between) hidden.add(entry);
  }
  return entries.filter((entry) => !hidden.has(entry)).map(({ shape: _shape, ...entry }) => entry);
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
