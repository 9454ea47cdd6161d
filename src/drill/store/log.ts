import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { UsageProblem } from '../../util/problem.ts';
import { refuseNewer } from '../../util/stored.ts';
import type { DrillEvent, EventData, Started } from './events.ts';
import { upgradedLog } from './upgrade.ts';
import { isText, isTime, isWhole } from './whole.ts';

export const logFormat = 1;

const firstFields: Record<string, (value: unknown) => boolean> = {
  scenario: isText,
  title: isText,
  seed: Number.isInteger,
  at: isTime,
  topics: (value) => value === undefined || (Array.isArray(value) && value.every(isText)),
};

/** One drill's events, a JSON object to a line, to which events are only appended. */
export class DrillLog {
  readonly file: string;

  constructor(file: string) {
    this.file = file;
  }

  static begin(file: string, started: Omit<Started, 'type' | 'format'>): DrillLog {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    appendFileSync(file, lineOf({ format: logFormat, type: 'started', ...started }), { mode: 0o600 });
    return new DrillLog(file);
  }

  /** Returns every complete event. A line that a crash cut short is skipped. */
  read(): [Started & DrillEvent, ...DrillEvent[]] {
    const [first, ...rest] = parseLines<DrillEvent>(readFileSync(this.file));
    refuseNewer(this.file, (first as Partial<Started> | undefined)?.format ?? 0, logFormat);
    if (first?.type !== 'started') {
      throw new UsageProblem(`${this.file} is not a drill log: it has no first event.`, 'Move it out of that folder.');
    }
    const lacking = Object.entries(firstFields).find(([name, isValid]) => !isValid(first[name as 'at']))?.[0];
    if (lacking)
      throw new UsageProblem(
        `${this.file} is damaged: its first line has no valid "${lacking}".`,
        'Correct that line, or move the file out of that folder.',
      );
    return upgradedLog([first, ...rest.filter(isWhole)]);
  }

  /** Puts the events of an earlier log of the same drill before this one's, with their own times. */
  async continueFrom(earlier: DrillEvent[]): Promise<void> {
    if (earlier.length === 0) return;
    const events = [...earlier.filter(({ type }) => type !== 'stopped'), ...this.read().slice(1)];
    const { default: writeFileAtomic } = await import('write-file-atomic');
    await writeFileAtomic(this.file, events.map((event) => `${JSON.stringify(event)}\n`).join(''));
  }

  append(...events: EventData[]): void {
    if (events.length === 0) return;
    this.read();
    // If the last line was cut short, the next event must begin on a new line.
    const separator = readFileSync(this.file).at(-1) === 0x0a ? '' : '\n';
    appendFileSync(this.file, separator + events.map(lineOf).join(''));
  }
}

export const logIdOf = (log: DrillLog): string => basename(log.file, '.jsonl');

const lineOf = (event: EventData): string => `${JSON.stringify({ ...event, at: new Date().toISOString() })}\n`;

/** The JSON object of each line that has a whole one. */
export const parseLines = <T>(bytes: Uint8Array): T[] =>
  new TextDecoder()
    .decode(bytes)
    .split('\n')
    .flatMap(parse<T>);

function parse<T>(line: string): T[] {
  try {
    const event = JSON.parse(line);
    return typeof event === 'object' && event !== null ? [event] : [];
  } catch {
    return [];
  }
}
