import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { DrillLog } from '../drill/store/log.ts';
import { exit, messageOf, Problem } from '../util/problem.ts';
import { type Debrief, debriefOf } from './debrief.ts';
import { deductionsOf } from './score.ts';

export type PlayedDrill = Pick<
  Debrief,
  'id' | 'scenario' | 'title' | 'seed' | 'startedAt' | 'outcome' | 'hintsUsed' | 'solvedSeconds'
> & {
  score: number | null;
  /** Such as "hints −20". */
  deductions: string;
};

/**
 * Every drill whose outage was confirmed, oldest first. An unreadable log is reported, and the others are still read.
 */
export function readHistory(folder: string): { drills: PlayedDrill[]; problems: Problem[] } {
  const drills: PlayedDrill[] = [];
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
        deductions: deductionsOf(score),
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
