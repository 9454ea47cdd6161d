import type { Activity } from '../drill/store/activity.ts';
import type { Command } from '../drill/store/command.ts';
import { commandFinder, isCompletion } from '../drill/store/command.ts';
import type { DrillEvent } from '../drill/store/events.ts';
import { groupBy } from '../util/group.ts';
import { clock, someOf } from '../util/text.ts';
import { describeChange, objectOf } from './describe.ts';

export interface TimelineEntry {
  /** Seconds since the outage was first confirmed. */
  seconds: number;
  kind:
    | 'start'
    | 'look'
    | 'change'
    | 'command'
    | 'pod'
    | 'repository'
    | 'node'
    | 'traffic'
    | 'hint'
    | 'verify'
    | 'reset'
    | 'solve'
    | 'stop';
  text: string;
  /** Set on important entries, to say why they are important. */
  note?: string;
  /** The command line that led to it, if it was typed in one of our shells. */
  command?: string;
}

/** The entry for a reader. */
export const entryText = ({ kind, text, command }: TimelineEntry): string =>
  command
    ? `$ ${command}${kind === 'change' || kind === 'repository' ? ` (${text})` : ''}`
    : kind === 'command'
      ? `$ ${text}`
      : text;

/** When it happened. A verdict counts from when it was asked for, or from the end of the rollout that it waited for. */
export const timeOf = (event: DrillEvent): string =>
  event.type === 'node' ? event.entry.at : event.type === 'verified' ? (event.settledAt ?? event.askedAt) : event.at;

/** One kubectl command makes several requests, so reads within this many seconds are merged into one entry. */
const mergeSeconds = 1.5;

/** Something that happened, before it is merged with its neighbours. */
type Happening = Shaped & { at: string; isImplied?: boolean };

function describeActivity(activity: Activity): Omit<Shaped, 'seconds'> {
  const { effect, verb, resource, name, command } = activity;
  if (command) return { kind: 'pod', text: `${name}: ${command}`, shape: `pod ${command.replace(/\d+/g, '')}` };
  return effect === 'look'
    ? { kind: 'look', text: objectOf(activity), shape: `look ${resource}` }
    : { kind: 'change', text: describeChange(activity), shape: `${effect} ${verb} ${resource}` };
}

const longestCommand = 200;

/** A command may have many lines, such as a whole manifest. */
const oneLine = (line: string): string => line.replace(new RegExp(`(?<=^.{${longestCommand}}).+|\\n.*`, 's'), ' …');

/** `notes` maps the important events, activities and commands to their notes. */
export function timelineOf(
  { events, activities, commands }: { events: DrillEvent[]; activities: Activity[]; commands: Command[] },
  notes: Map<object, string>,
  since: (at: string) => number,
): TimelineEntry[] {
  const happened = (source: object, at: string, entry: Omit<Shaped, 'seconds'>): Happening => ({
    ...{ shape: entry.text.replace(/\d+/g, ''), ...entry },
    ...{ at, seconds: since(at), note: notes.get(source) },
  });
  const commandAt = commandFinder(commands);
  const effects = [
    ...events.flatMap((event) => {
      const described = describeEvent(event, events);
      return described ? happened(event, timeOf(event), described) : [];
    }),
    ...activities.map((activity) => happened(activity, activity.at, describeActivity(activity))),
    ...commands
      .filter(({ inRepository }) => inRepository)
      .map((each) => happened(each, each.at, { kind: 'repository', text: each.line })),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));

  // A command is shown with the first change that it has made, or else with its first look, or else by itself.
  const byCommand = groupBy(
    effects.filter(({ kind }) => ['look', 'change', 'pod', 'node'].includes(kind)),
    ({ at }) => commandAt(at),
  );
  const alone = commands.flatMap((command) => {
    // What is typed into a shell on a node has entries of its own.
    const own = (byCommand.get(command) ?? []).filter(({ kind }) => kind !== 'node' || command.line.includes(' -- '));
    const isOurs = /^(faultdrill )?(hint|verify|solve|reset)\b|^(exit|logout|clear)$/.test(command.line);
    if (isCompletion(command)) for (const each of own) each.text = '';
    if (command.inRepository || command.isEstimate || isCompletion(command) || isOurs) return [];
    const first = own.find(({ kind }) => kind !== 'look') ?? own[0];
    if (!first) return happened(command, command.at, { kind: 'command', text: oneLine(command.line) });
    Object.assign(first, { command: oneLine(command.line), note: first.note ?? notes.get(command) });
    if (first.kind === 'look') Object.assign(first, { at: command.at, seconds: since(command.at) });
    // The other looks are a part of that command.
    if (Date.parse(command.endedAt) - Date.parse(command.at) < 10_000)
      for (const each of own.filter((other) => other !== first && other.kind === 'look'))
        each.isImplied = first.kind !== 'look';
    return [];
  });
  const entries = [...effects.filter(({ text, isImplied }) => text && !isImplied), ...alone].sort(
    (a, b) => Date.parse(a.at) - Date.parse(b.at),
  );

  const timeline: Shaped[] = [];
  let looks = { seen: new Set<string>(), until: -Infinity };
  for (const { kind, text, shape, seconds, note, command } of entries) {
    const last = timeline.at(-1);
    if (kind === 'look' && last?.kind === 'look' && !command && (seconds <= looks.until || last.text === text)) {
      looks.seen.add(text);
      last.text = someOf([...looks.seen], 6);
      last.note ??= note;
    } else {
      looks = { seen: new Set([text]), until: seconds + mergeSeconds };
      timeline.push({ seconds, kind, text, note, command, shape: command?.replace(/\d+/g, '') ?? shape });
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
    first[first.command ? 'command' : 'text'] +=
      ` (then ${between.length} more like it, until ${clock(between.at(-1)?.seconds ?? 0)})`;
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
      if (/^(exit|logout)( \d+)?$/.test(event.entry.command)) return undefined;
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
