import { mkdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { scaled } from './deadline.ts';
import { poll } from './poll.ts';
import { exit, Problem } from './problem.ts';
import { readRecord, writeRecord } from './stored.ts';

interface Holder {
  pid: number;
  doing: string;
}

/** Runs `work` alone among all processes that name the same `path`, waiting at most `seconds` for its turn. */
export async function locked<T>(path: string, doing: string, seconds: number, work: () => Promise<T>): Promise<T> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const release = await poll(() => take(path), Boolean, { seconds: scaled(seconds) });
  if (!release) {
    const holder = holderOf(path);
    throw new Problem(
      `Another faultdrill command is ${holder ? `${holder.doing} (process ${holder.pid})` : 'at work here'}.`,
      'Let it finish and try again, or play beside it with `--drill NAME`.',
      exit.usage,
    );
  }
  try {
    await writeRecord<Holder>(`${path}.holder`, { pid: process.pid, doing });
    return await work();
  } finally {
    await rm(`${path}.holder`, { force: true });
    await release().catch(() => {});
  }
}

/** The living process that holds the lock, if any. */
export function holderOf(path: string): Holder | undefined {
  const holder = readRecord<Holder>(`${path}.holder`);
  return holder && isAlive(holder.pid) ? holder : undefined;
}

async function take(path: string): Promise<(() => Promise<void>) | undefined> {
  // A killed holder would otherwise block everyone until its lock goes stale. Only one contender can remove the note.
  const holder = readRecord<Holder>(`${path}.holder`);
  if (holder && !isAlive(holder.pid)) {
    await rm(`${path}.holder`).then(
      () => rm(`${path}.lock`, { recursive: true, force: true }),
      () => {},
    );
  }
  try {
    // A laptop that slept finds its own lock stale, which is no reason to crash.
    return await (await import('proper-lockfile')).lock(path, {
      realpath: false,
      stale: scaled(20_000),
      onCompromised: () => {},
    });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ELOCKED') return undefined;
    throw error;
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
