import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Home, Slot } from '../cluster/home.ts';
import { holderOf } from '../cluster/lock.ts';
import { readCluster } from '../cluster/record.ts';
import { readTenancy } from '../cluster/shared/record.ts';
import { readRecord, writeRecord } from '../cluster/stored.ts';
import { exit, Problem } from '../kit/problem.ts';
import { timeForFileName } from '../kit/text.ts';
import { type DrillEvent, eventsOf, type Ready, type Started, standingOutage } from './events.ts';
import { DrillLog } from './log.ts';

export const historyFolder = (home: Home): string => join(home.state, 'history');
export const lockOf = (slot: Slot): string => join(slot.folder, 'busy');
const logsOf = (slot: Slot): string => slot.history ?? historyFolder(slot.home);
const pointer = (slot: Slot): string => join(slot.folder, 'current.json');

export async function beginLog(slot: Slot, started: Omit<Started, 'type' | 'format'>): Promise<DrillLog> {
  const name = `${timeForFileName()}-${randomUUID().slice(0, 4)}.jsonl`;
  const log = DrillLog.begin(join(logsOf(slot), name), started);
  await writeRecord(pointer(slot), { log: relative(slot.home.state, log.file) });
  return log;
}

/** The log of the slot's latest drill, ended or not. */
export function latestLog(slot: Slot): DrillLog | undefined {
  const name = readRecord<{ log: string }>(pointer(slot))?.log;
  const file = name && join(slot.home.state, name);
  return file && existsSync(file) ? new DrillLog(file) : undefined;
}

export function unendedLog(slot: Slot): DrillLog | undefined {
  const log = latestLog(slot);
  return log && eventsOf(log.read(), 'stopped').length === 0 ? log : undefined;
}

export function noDrill(slot: Slot): Problem {
  const which = slot.name === 'default' ? '' : ` called "${slot.name}"`;
  return new Problem(`No drill${which} is running.`, 'Start one with `faultdrill play`.', exit.usage);
}

export interface Current {
  slot: Slot;
  log: DrillLog;
  events: DrillEvent[];
  started: Started;
  ready: Ready & DrillEvent;
}

/** The drill that is being played, from its files alone. */
export function currentDrill(slot: Slot): Current {
  const log = unendedLog(slot);
  const events = log?.read();
  const ready = events && standingOutage(events);
  const isHoused = readTenancy(slot) ?? readCluster(slot);
  if (log && events && ready && isHoused) return { slot, log, events, started: events[0], ready };

  const holder = holderOf(lockOf(slot));
  if (holder)
    throw new Problem(
      `Another faultdrill command is still ${holder.doing}.`,
      'Let it finish, then try again.',
      exit.usage,
    );
  if (!log) throw noDrill(slot);
  const next = 'Run `faultdrill reset` to set it up again, or `faultdrill play` for another.';
  throw new Problem('The drill was interrupted while it was being set up.', next, exit.usage);
}
