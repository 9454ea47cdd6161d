// What a player must get for a listed fix: the full score, no change that counts as unrelated, and a debrief.
import { type Debrief, debriefOf } from '../debrief/debrief.ts';
import { otherChangesOf } from '../debrief/diffs.ts';
import { deductionsOf } from '../debrief/score.ts';
import { recordVerdict } from '../drill/record/changes.ts';
import type { RunningDrill } from '../drill/running.ts';
import { currentDrill } from '../drill/store/current.ts';
import { sinceReady } from '../drill/store/events.ts';
import type { Report } from '../drill/store/verdict.ts';
import { messageOf } from '../util/problem.ts';

/** By the name of a format, the function that writes the debrief in it. */
export type DebriefFormats = Record<string, (debrief: Debrief) => string>;

export async function expectFullScore(drill: RunningDrill, report: Report, formats: DebriefFormats) {
  const { log } = currentDrill(drill.environment.directory);
  await recordVerdict(log, drill, report, new Date());
  const [started, ...events] = log.read();
  // The log continues through each reset, so it also has the earlier trials.
  checkDebrief(debriefOf('', [started, ...sinceReady(events)]), formats);
}

export function checkDebrief(debrief: Debrief, formats: DebriefFormats): void {
  const { score, otherChanges } = debrief;
  if (!otherChanges) throw new Error('the changes of the fix were not recorded');
  if (otherChanges.length > 0) {
    const listed = otherChangesOf(debrief).flatMap(({ title, diff }) => [title, diff]);
    const advice = "If a sound fix has to change another object, name that in the fault's `repairs`.";
    throw new Error(['the debrief says that these changes were not part of the fix:', ...listed, advice].join('\n'));
  }
  if (score?.points !== 100)
    throw new Error(`the fix should score 100, but got ${score?.points}: ${deductionsOf(score)}`);
  for (const [format, write] of Object.entries(formats)) {
    try {
      write(debrief);
    } catch (error) {
      throw new Error(`the debrief cannot be written as ${format}: ${messageOf(error)}`);
    }
  }
}
