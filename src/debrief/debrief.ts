import { type Activity, activityOf } from '../drill/store/activity.ts';
import {
  currentFaults,
  type DrillEvent,
  eventsOf,
  type FaultRecord,
  type Started,
  sinceReady,
} from '../drill/store/events.ts';
import { sortChanges } from './changes.ts';
import type { Doubt } from './culprit.ts';
import { firstSight } from './culprit.ts';
import { type MeasuredOutage, measured, outagesOf } from './outages.ts';
import { isRestart } from './patch.ts';
import { type Replay, replayOf } from './replay.ts';
import { type Outcome, type Score, scoreOf } from './score.ts';
import { type TimelineEntry, timelineOf, timeOf } from './timeline.ts';

/** What differs from the start of the outage, in one object or file. */
export interface Diff {
  title: string;
  diff: string;
  /** For an object, such as `services`. */
  resource?: string;
}

export interface FaultDebrief extends Pick<FaultRecord, 'lesson' | 'hop' | 'fixes' | 'culprits'> {
  fault: string;
  /** When the output of a command first held the faulty value. */
  culpritSeenSeconds: number | null;
  /** It is null if that time is certain, or if it is certain that no output held the value. */
  culpritDoubt: Doubt | null;
  /** The net change that fixed the fault. It is null if the log has only the requests. */
  yourFix: Diff[] | null;
  /** The requests that made it. */
  yourChanges: Activity[];
}

export interface Debrief {
  format: 1;
  id: string;
  /** It is empty while a drill runs whose id is hidden. */
  scenario: string;
  title: string;
  seed: number;
  /** For a mystery, the number of faults that the player asked for. */
  faults?: number;
  /** For a mystery that is over, the scenarios whose faults it had. */
  drawn?: string[];
  /** It is null while the drill is running. */
  replay: Replay | null;
  startedAt: string;
  outcome: Outcome;
  /** False while the drill is still running. The debrief then omits everything that would reveal the cause. */
  over: boolean;
  /** Times are seconds since the outage was first confirmed or, at a game day, on the round's clock. */
  solvedSeconds: number | null;
  /** The time to mitigate. `solvedSeconds` is the time to repair. */
  trafficBackSeconds: number | null;
  outages: MeasuredOutage[];
  hintsUsed: number;
  /** How many of those cost nothing, such as the ones that a facilitator gave. */
  freeHints: number;
  /** What the player thought the cause was, before they saw it. */
  diagnosis: string | null;
  score: Score | null;
  timeline: TimelineEntry[];
  /** The net changes that are part of no fix, and the requests that made them. */
  otherChanges: Diff[] | null;
  unrelatedChanges: Activity[];
  layers: FaultDebrief[];
  /** False on a shared cluster, where there is no audit log to show what the player read. */
  audited: boolean;
  limits: string[];
}

const limits = [
  "What is typed into a shell inside a pod is not recorded. Outside faultdrill's own shell, only kubectl's reads and git's commits are.",
  'Traffic is measured only by `verify`, or all the time at a game day. It may have stopped or come back before the time given.',
  'The values of Secrets are hidden, wherever they were pasted.',
];

const noAuditLog =
  'A shared cluster has no audit log. The timeline shows which objects were changed, but no reads or deletions.';
const stillRunning =
  'The drill is still running. The cause, the lesson and the score are hidden until it is solved or stopped.';

/** A path that fails this soon after a restart is not held against the player. */
const restartSeconds = 60;

/** Builds the debrief from the drill's log alone, so it needs neither the cluster nor the scenario. */
export function debriefOf(id: string, events: [Started & DrillEvent, ...DrillEvent[]]): Debrief {
  const [started] = events;
  const [ready] = eventsOf(events, 'ready');
  const since = clockOf(events);
  const solved = eventsOf(events, 'verified').find(({ status }) => status === 'solved');
  // Actions after the drill is solved appear in the timeline, but do not affect the score.
  const untilSolved = <T extends { at: string }>(items: T[]) =>
    items.filter(({ at }) => !solved || Date.parse(at) <= Date.parse(solved.at));
  const played = untilSolved(events);
  const verdicts = eventsOf(played, 'verified');
  const revealed = eventsOf(played, 'revealed').length > 0;
  const over = Boolean(solved) || revealed || eventsOf(events, 'stopped').length > 0;
  // A reset brings the outage back, so it takes a workaround back too.
  const settled = eventsOf(sinceReady(played), 'verified').findLast(({ status }) => status !== 'unknown')?.status;
  const outcome = revealed ? 'revealed' : settled === 'solved' || settled === 'workaround' ? settled : 'unsolved';

  const namespace = ready?.namespace ?? '';
  const answers = over ? currentFaults(played) : [];
  const activities = eventsOf(events, 'api')
    .flatMap(({ entry }) => activityOf(entry) ?? [])
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  const commands = eventsOf(events, 'command')
    .map(({ entry }) => entry)
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  const changes = over ? untilSolved(activities).filter(({ effect }) => effect === 'change') : [];
  const lastBreak = Date.parse(sinceReady(played)[0]?.at ?? started.at);
  const net = over ? eventsOf(sinceReady(played), 'changes').at(-1)?.changes : undefined;
  const everyFault = [...(ready?.answers ?? []), ...eventsOf(played, 'added').map(({ answer }) => answer)];
  const sorted = sortChanges(net ?? [], changes, lastBreak);
  const compared = net?.every(({ diff }) => diff !== null) ? net : undefined;
  const diffsOf = (fault?: string): Diff[] | null =>
    compared
      ?.filter((change) => change.fault === fault)
      .map(({ title, diff, object }) => ({ title, diff: diff ?? '', resource: object?.resource })) ?? null;

  // A verdict is logged after the traffic that it has measured, and may count from an earlier time.
  const [trafficBack] = played.filter(measured).sort((a, b) => Date.parse(timeOf(a)) - Date.parse(timeOf(b)));
  const notes = new Map<object, string>(sorted.unrelated.map((change) => [change, 'not part of the fix']));
  if (trafficBack) notes.set(trafficBack, 'traffic is back');
  const layers = answers.map((answer, index): FaultDebrief => {
    const { id: fault, lesson, hop, fixes, culprits } = answer;
    const yourChanges = sorted.requestsFor(answer);
    const addedAt = Date.parse(
      eventsOf(played, 'added').findLast((added) => added.answer === answer)?.at ?? started.at,
    );
    // A look after the fix shows only the fix.
    const fixedAt = Date.parse(yourChanges.at(-1)?.at ?? solved?.at ?? '') || Infinity;
    const between = <T extends { at: string }>(all: T[]) =>
      all.filter(({ at }) => Date.parse(at) >= addedAt && Date.parse(at) <= fixedAt);
    const onNodes = between(eventsOf(events, 'node').map(({ entry }) => entry));
    const seen = firstSight(answer, between(commands), { looks: between(activities), onNodes }, namespace);
    const noted = seen.command?.isEstimate
      ? activities.find(({ at, effect }) => at === seen.at && effect === 'look')
      : seen.command;
    if (noted && !notes.has(noted))
      notes.set(noted, `first look at the culprit${answers.length > 1 ? ` of cause ${index + 1}` : ''}`);
    const [culpritSeenSeconds, culpritDoubt] = [seen.at ? since(seen.at) : null, seen.doubt ?? null];
    return {
      fault,
      lesson,
      hop,
      fixes,
      culprits,
      culpritSeenSeconds,
      culpritDoubt,
      yourFix: diffsOf(fault),
      yourChanges,
    };
  });

  const followsRestart = ({ at }: DrillEvent) =>
    changes.filter(isRestart).some((restart) => {
      const seconds = (Date.parse(at) - Date.parse(restart.at)) / 1000;
      return seconds >= 0 && seconds < restartSeconds;
    });
  // If the facilitator added a fault, that fault may have broken the path, so the team is not penalised.
  const brokenPath = (eventsOf(played, 'added').length > 0 ? [] : verdicts)
    .filter((verdict) => !(compared && followsRestart(verdict)))
    .flatMap(({ checks }) => checks)
    .find(({ kind, status }) => kind === 'healthy' && status === 'fail')?.title;
  const hints = eventsOf(played, 'hint');
  const score = scoreOf({ outcome, hints, faults: everyFault.length, unrelatedObjects: sorted.costly, brokenPath });
  const audited = ready?.audited !== null;
  return {
    format: 1,
    id,
    scenario: started.hidden && !over ? '' : started.scenario,
    title: started.title,
    seed: started.seed,
    faults: started.faults,
    drawn: over ? started.drawn : undefined,
    replay: over ? replayOf(started) : null,
    startedAt: started.at,
    outcome,
    over,
    solvedSeconds: solved ? since(timeOf(solved)) : null,
    trafficBackSeconds: trafficBack ? since(timeOf(trafficBack)) : null,
    outages: outagesOf(events, (event) => since(timeOf(event))),
    hintsUsed: hints.length,
    freeHints: hints.filter(({ cost }) => cost === 0).length,
    diagnosis: eventsOf(events, 'diagnosis').at(-1)?.text ?? null,
    score: over ? score : null,
    timeline: timelineOf({ events, activities, commands }, notes, since),
    otherChanges: diffsOf(undefined),
    unrelatedChanges: sorted.unrelated,
    layers,
    audited,
    limits: [...(over ? [] : [stillRunning]), ...(audited ? [] : [noAuditLog]), ...limits],
  };
}

/** Returns a function that gives a time in seconds since the outage was first confirmed, or on a game day's clock. */
function clockOf(events: [DrillEvent, ...DrillEvent[]]): (at: string) => number {
  const start = { at: (eventsOf(events, 'ready')[0] ?? events[0]).at, clock: 0 };
  const runs = events.filter((event) => event.type === 'opened' || event.type === 'closed');
  return (at) => {
    const index = runs.findLastIndex((run) => Date.parse(run.at) <= Date.parse(at));
    const from = runs[index] ?? start;
    const seconds = from.clock + (runs[index]?.type === 'closed' ? 0 : (Date.parse(at) - Date.parse(from.at)) / 1000);
    return Math.max(0, Math.round(Math.min(seconds, runs[index + 1]?.clock ?? Infinity) * 10) / 10);
  };
}
