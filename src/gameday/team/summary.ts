import { basename } from 'node:path';
import { type Debrief, debriefOf } from '../../debrief/debrief.ts';
import { describeChange } from '../../debrief/describe.ts';
import { deductionsOf } from '../../debrief/score.ts';
import { activityOf } from '../../drill/store/activity.ts';
import { addedFaults, eventsOf, sinceReady } from '../../drill/store/events.ts';
import type { DrillLog } from '../../drill/store/log.ts';
import { conclusionOf } from '../../drill/store/verdict.ts';

export function debriefFrom(log: DrillLog): Debrief {
  const { replay, ...debrief } = debriefOf(basename(log.file, '.jsonl'), log.read());
  // A team plays again on another machine, and is not shown the paths of this one.
  return { ...debrief, replay: replay && { ...replay, folders: replay.folders.map((folder) => basename(folder)) } };
}

/** The facts about one attempt that the pages show. They are computed when the log changes, and not for every request. */
export function summarize(log: DrillLog) {
  const events = log.read();
  // Score the drill as if it ended now, so that a workaround has its points while the round is still running.
  const { outcome, score, layers, solvedSeconds } = debriefOf('', [
    ...events,
    { type: 'stopped', at: new Date().toISOString() },
  ]);
  const change = eventsOf(events, 'api')
    .flatMap(({ entry }) => activityOf(entry) ?? [])
    .findLast(({ effect }) => effect === 'change');
  const verdict = eventsOf(sinceReady(events), 'verified').at(-1);
  return {
    outcome,
    /** Whether the round's clock has run for this attempt. */
    hasStarted: events.some(({ type }) => type === 'opened'),
    hasAddedFault: addedFaults(events).length > 0,
    verifies: eventsOf(events, 'verified').length,
    solvedSeconds,
    points: score?.points ?? 0,
    scoreParts: score?.parts ?? [],
    deductions: deductionsOf(score),
    briefing: eventsOf(events, 'ready').at(-1)?.briefing ?? '',
    hints: eventsOf(events, 'hint').map(({ stage, text, cost = 0 }) => ({ stage, text, cost })),
    freeHints: eventsOf(events, 'hint').filter(({ cost }) => !cost).length,
    verdict: verdict && { status: verdict.status, checks: verdict.checks, conclusion: conclusionOf(verdict) },
    lastChange: change && { at: change.at, text: describeChange(change) },
    culpritSeen: layers[0]?.culpritSeenSeconds ?? null,
  };
}

export type Summary = ReturnType<typeof summarize>;
