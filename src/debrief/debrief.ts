import { type DrillEvent, eventsOf, type FaultRecord, type Started } from '../drill/store/events.ts';
import type { Report } from '../drill/store/verdict.ts';
import { type Activity, activityOf, isDebugPod, isPartOfFix, targets } from './activity.ts';
import { type Outcome, type Score, scoreOf } from './score.ts';
import { type TimelineEntry, timelineOf } from './timeline.ts';

export interface FaultDebrief extends Pick<FaultRecord, 'lesson' | 'hop' | 'fixes' | 'culprits'> {
  fault: string;
  /** When the player first read one of the faulty objects, by name or in a list. */
  culpritSeenSeconds: number | null;
  yourChanges: Activity[];
}

export interface Debrief {
  format: 1;
  id: string;
  scenario: string;
  title: string;
  seed: number;
  /** For a mystery, the number of faults that the player asked for. */
  faults?: number;
  startedAt: string;
  outcome: Outcome;
  /** False while the drill is still running. The debrief then omits everything that would reveal the cause. */
  over: boolean;
  /** Times are seconds since the outage was first confirmed or, at a game day, on the round's clock. */
  solvedSeconds: number | null;
  trafficBackSeconds: number | null;
  hintsUsed: number;
  score: Score | null;
  timeline: TimelineEntry[];
  unrelatedChanges: Activity[];
  layers: FaultDebrief[];
  /** False on a shared cluster, where there is no audit log to show what the player read. */
  audited: boolean;
  limits: string[];
}

const limits = [
  'Commands on the node, commands inside a pod, and work in the repository do not go through the API server, so they are not shown.',
  'Traffic is measured only by `verify`, so it may have come back before the time given.',
  'The content of a Secret is never logged.',
];

const noAuditLog =
  'A shared cluster has no audit log. The debrief shows which objects were changed, but not how. It does not show reads or deletions.';

const trafficPasses = ({ checks }: Report): boolean =>
  checks.every(({ kind, status }) => kind !== 'traffic' || status === 'pass');

/** Builds the debrief from the drill's log alone, so it needs neither the cluster nor the scenario. */
export function debriefOf(id: string, events: [Started & DrillEvent, ...DrillEvent[]]): Debrief {
  const [started] = events;
  const [ready] = eventsOf(events, 'ready');
  const runs = eventsOf(events, 'opened');
  const since = (at: string) => {
    const index = runs.findLastIndex((run) => Date.parse(run.at) <= Date.parse(at));
    const from = runs[index] ?? { at: (ready ?? started).at, clock: 0 };
    const seconds = Math.min(
      from.clock + (Date.parse(at) - Date.parse(from.at)) / 1000,
      runs[index + 1]?.clock ?? Infinity,
    );
    return Math.max(0, Math.round(seconds * 10) / 10);
  };
  const solved = eventsOf(events, 'verified').find(({ status }) => status === 'solved');
  // Actions after the drill is solved appear in the timeline, but do not affect the score.
  const untilSolved = <T extends { at: string }>(items: T[]) =>
    items.filter(({ at }) => !solved || Date.parse(at) <= Date.parse(solved.at));
  const played = untilSolved(events);
  const verdicts = eventsOf(played, 'verified');
  const revealed = eventsOf(played, 'revealed').length > 0;
  const over = Boolean(solved) || revealed || eventsOf(events, 'stopped').length > 0;
  const settled = verdicts.findLast(({ status }) => status !== 'unknown')?.status;
  const outcome = revealed ? 'revealed' : settled === 'solved' || settled === 'workaround' ? settled : 'unsolved';

  const namespace = ready?.namespace ?? '';
  const answers = over ? [...(ready?.answers ?? []), ...eventsOf(played, 'added').map(({ answer }) => answer)] : [];
  const audited = ready?.audited !== null;
  const knownLimits = audited ? limits : [noAuditLog, ...limits];
  const activities = eventsOf(events, 'api').flatMap(({ entry }) => activityOf(entry) ?? []);
  const changes = untilSolved(activities).filter(({ effect }) => effect === 'change');
  const isUnrelated = (change: Activity) =>
    !answers.some((answer) => isPartOfFix(change, answer, namespace)) && !isDebugPod(change, activities);
  const unrelatedChanges = over ? changes.filter(isUnrelated) : [];
  const trafficBack = verdicts.find(trafficPasses);

  const notes = new Map<object, string>(unrelatedChanges.map((change) => [change, 'not part of the fix']));
  if (trafficBack) notes.set(trafficBack, 'traffic is back');
  const lastBreak = Date.parse(eventsOf(played, 'ready').at(-1)?.at ?? started.at);
  const layers = answers.map((answer, index): FaultDebrief => {
    const { id: fault, lesson, hop, fixes, culprits } = answer;
    const seen = activities.find(
      (each) => each.effect === 'look' && culprits.some((culprit) => targets(each, culprit, namespace)),
    );
    if (seen && !notes.has(seen))
      notes.set(seen, `first look at the culprit${answers.length > 1 ? ` of cause ${index + 1}` : ''}`);
    const yourChanges = changes.filter(
      (change) => Date.parse(change.at) >= lastBreak && isPartOfFix(change, answer, namespace),
    );
    return { fault, lesson, hop, fixes, culprits, culpritSeenSeconds: seen ? since(seen.at) : null, yourChanges };
  });

  const hints = eventsOf(played, 'hint');
  const score = scoreOf({
    outcome,
    hints,
    faults: answers.length,
    unrelatedObjects: new Set(
      unrelatedChanges.map(({ resource, namespace, name }) => `${resource}/${namespace}/${name}`),
    ).size,
    // If the facilitator added a fault, that fault may have broken the path, so the team is not penalised.
    brokeHealthyPath:
      eventsOf(played, 'added').length === 0 &&
      verdicts.some(({ checks }) => checks.some(({ kind, status }) => kind === 'healthy' && status === 'fail')),
  });
  return {
    format: 1,
    id,
    scenario: started.scenario,
    title: started.title,
    seed: started.seed,
    faults: started.faults,
    startedAt: started.at,
    outcome,
    over,
    solvedSeconds: solved ? since(solved.at) : null,
    trafficBackSeconds: trafficBack ? since(trafficBack.at) : null,
    hintsUsed: hints.length,
    score: over ? score : null,
    timeline: timelineOf(events, activities, notes, since),
    unrelatedChanges,
    layers,
    audited,
    limits: over
      ? knownLimits
      : [
          'The drill is still running. The cause, the lesson and the score are hidden until it is solved or stopped.',
          ...knownLimits,
        ],
  };
}
