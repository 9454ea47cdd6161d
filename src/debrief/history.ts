import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { DrillLog } from '../drill/store/log.ts';
import { exit, messageOf, Problem } from '../util/problem.ts';
import { type Debrief, debriefOf } from './debrief.ts';

export type Played = Pick<
  Debrief,
  'id' | 'scenario' | 'title' | 'seed' | 'startedAt' | 'outcome' | 'hintsUsed' | 'solvedSeconds'
> & {
  score: number | null;
};

/** Every drill that reached its outage, oldest first. A log that cannot be read hides no other. */
export function readHistory(folder: string): { drills: Played[]; problems: Problem[] } {
  const drills: Played[] = [];
  const problems: Problem[] = [];
  for (const name of existsSync(folder) ? readdirSync(folder).filter((each) => each.endsWith('.jsonl')) : []) {
    const log = new DrillLog(join(folder, name));
    try {
      const events = log.read();
      if (!events.some(({ type }) => type === 'ready')) continue;
      const { id, scenario, title, seed, startedAt, outcome, hintsUsed, solvedSeconds, score } = debriefOf(
        basename(name, '.jsonl'),
        events,
      );
      drills.push({
        id,
        scenario,
        title,
        seed,
        startedAt,
        outcome,
        hintsUsed,
        solvedSeconds,
        score: score?.points ?? null,
      });
    } catch (error) {
      problems.push(
        error instanceof Problem
          ? error
          : new Problem(`${log.file} cannot be read: ${messageOf(error)}.`, 'Move it out of that folder.', exit.usage),
      );
    }
  }
  return { drills: drills.sort((a, b) => a.startedAt.localeCompare(b.startedAt)), problems };
}
