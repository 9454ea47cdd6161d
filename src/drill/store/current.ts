import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { DrillDirectory, Home } from '../../cluster/home.ts';
import { hasEnvironment } from '../../environment/recorded.ts';
import { type Problem, UsageProblem } from '../../util/problem.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import { timeForFileName } from '../../util/text.ts';
import { promptFile } from '../shell/prompt.ts';
import { currentOutage, type DrillEvent, eventsOf, type Ready, type Started } from './events.ts';
import { DrillLog } from './log.ts';

export const historyFolder = (home: Home): string => join(home.state, 'history');
export const lockOf = (directory: DrillDirectory): string => join(directory.path, 'busy');
const logsOf = (directory: DrillDirectory): string => directory.history ?? historyFolder(directory.home);
const pointer = (directory: DrillDirectory): string => join(directory.path, 'current.json');

export async function createLog(
  directory: DrillDirectory,
  started: Omit<Started, 'type' | 'format'>,
): Promise<DrillLog> {
  const name = `${timeForFileName()}-${randomUUID().slice(0, 4)}.jsonl`;
  const log = DrillLog.begin(join(logsOf(directory), name), started);
  await writeRecord(pointer(directory), { log: relative(directory.home.state, log.file) });
  return log;
}

/** The log of the directory's latest drill, whether or not it has ended. */
export function latestLog(directory: DrillDirectory): DrillLog | undefined {
  const name = readRecord<{ log: string }>(pointer(directory))?.log;
  const file = typeof name === 'string' && join(directory.home.state, name);
  return file && existsSync(file) ? new DrillLog(file) : undefined;
}

/** The log of the directory's drill, unless that drill has ended. */
export function openLog(directory: DrillDirectory): DrillLog | undefined {
  const log = latestLog(directory);
  return log && eventsOf(log.read(), 'stopped').length === 0 ? log : undefined;
}

export function noDrill(directory: DrillDirectory): Problem {
  // A drill has a prompt for as long as it runs.
  if (existsSync(promptFile(directory)) && !latestLog(directory))
    return new UsageProblem(
      `A drill was running here, but ${pointer(directory)} is missing or damaged, or the log that it names is gone.`,
      'Start a drill again with `faultdrill play`. Your other logs are not affected, and `faultdrill progress` lists them.',
    );
  const which = directory.name === 'default' ? '' : ` called "${directory.name}"`;
  return new UsageProblem(`No drill${which} is running.`, 'Start one with `faultdrill play`.');
}

export interface Current {
  directory: DrillDirectory;
  log: DrillLog;
  events: DrillEvent[];
  started: Started;
  ready: Ready & DrillEvent;
}

/** The drill that is being played. This reads only its files, not its cluster. */
export function currentDrill(directory: DrillDirectory): Current {
  const log = openLog(directory);
  const events = log?.read();
  const ready = events && currentOutage(events);
  if (!log || !events) throw noDrill(directory);
  if (ready && hasEnvironment(directory)) return { directory, log, events, started: events[0], ready };
  throw new UsageProblem(
    'The drill is still being set up, or its set-up was interrupted.',
    `If no other faultdrill command is running, run ${events[0].exam ? '`faultdrill exam` to go on' : '`faultdrill reset` to set it up again, or `faultdrill play` for another drill'}.`,
  );
}
