// Records when a debrief showed the answer of a drill. A log is not changed by being read, so this has a file of its own.
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../cluster/home.ts';
import { parseLines } from '../drill/store/log.ts';
import { refuseNewer } from '../util/stored.ts';

export interface AnswerSeen {
  /** The id of the drill's log. */
  id: string;
  scenario: string;
  seed: number;
  /** For a mystery, the scenarios whose faults it had. */
  drawn?: string[];
  at: string;
}

const format = 1;
const fileOf = (home: Home): string => join(home.state, 'answers-seen.jsonl');

export function readAnswersSeen(home: Home): AnswerSeen[] {
  if (!existsSync(fileOf(home))) return [];
  const lines = parseLines<AnswerSeen & { format?: number }>(readFileSync(fileOf(home)));
  for (const line of lines) refuseNewer(fileOf(home), line.format ?? 0, format);
  return lines.filter(({ at }) => typeof at === 'string');
}

export function recordAnswerSeen(home: Home, { id, scenario, seed, drawn }: Omit<AnswerSeen, 'at'>): void {
  mkdirSync(home.state, { recursive: true, mode: 0o700 });
  const line = JSON.stringify({ format, id, scenario, seed, drawn, at: new Date().toISOString() });
  // The line begins with a line break, in case a crash cut the last one short.
  appendFileSync(fileOf(home), `\n${line}`, { mode: 0o600 });
}
