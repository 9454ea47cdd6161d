import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { DrillDirectory, Home } from '../../cluster/home.ts';
import { readCluster } from '../../cluster/record.ts';
import { readTeamNamespace } from '../../environment/namespace/record.ts';
import { holderOf } from '../../util/lock.ts';
import { exit, Problem } from '../../util/problem.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import { timeForFileName } from '../../util/text.ts';
import { currentOutage, type DrillEvent, eventsOf, type Ready, type Started } from './events.ts';
import { DrillLog } from './log.ts';

export const historyFolder = (home: Home): string => join(home.state, 'history');
export const lockOf = (directory: DrillDirectory): string => join(directory.path, 'busy');
const logsOf = (directory: DrillDirectory): string => directory.history ?? historyFolder(directory.home);
const pointer = (directory: DrillDirectory): string => join(directory.path, 'current.json');

export async function beginLog(
  directory: DrillDirectory,
  started: Omit<Started, 'type' | 'format'>,
): Promise<DrillLog> {
  const name = `${timeForFileName()}-${randomUUID().slice(0, 4)}.jsonl`;
  const log = DrillLog.begin(join(logsOf(directory), name), started);
  await writeRecord(pointer(directory), { log: relative(directory.home.state, log.file) });
  return log;
}

/** The log of the slot's latest drill, ended or not. */
export function latestLog(directory: DrillDirectory): DrillLog | undefined {
  const name = readRecord<{ log: string }>(pointer(directory))?.log;
  const file = name && join(directory.home.state, name);
  return file && existsSync(file) ? new DrillLog(file) : undefined;
}

export function openLog(directory: DrillDirectory): DrillLog | undefined {
  const log = latestLog(directory);
  return log && eventsOf(log.read(), 'stopped').length === 0 ? log : undefined;
}

export function noDrill(directory: DrillDirectory): Problem {
  const which = directory.name === 'default' ? '' : ` called "${directory.name}"`;
  return new Problem(`No drill${which} is running.`, 'Start one with `faultdrill play`.', exit.usage);
}

export interface Current {
  directory: DrillDirectory;
  log: DrillLog;
  events: DrillEvent[];
  started: Started;
  ready: Ready & DrillEvent;
}

/** The drill that is being played, from its files alone. */
export function currentDrill(directory: DrillDirectory): Current {
  const log = openLog(directory);
  const events = log?.read();
  const ready = events && currentOutage(events);
  const isHoused = readTeamNamespace(directory) ?? readCluster(directory);
  if (log && events && ready && isHoused) return { directory, log, events, started: events[0], ready };

  const holder = holderOf(lockOf(directory));
  if (holder)
    throw new Problem(
      `Another faultdrill command is still ${holder.doing}.`,
      'Let it finish, then try again.',
      exit.usage,
    );
  if (!log) throw noDrill(directory);
  const next = 'Run `faultdrill reset` to set it up again, or `faultdrill play` for another.';
  throw new Problem('The drill was interrupted while it was being set up.', next, exit.usage);
}
