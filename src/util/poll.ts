import { setTimeout as pause } from 'node:timers/promises';
import { ifSlow, scaled } from './deadline.ts';
import { messageOf, Problem } from './problem.ts';

export interface PollOptions {
  seconds: number;
  everyMs?: number;
}

/**
 * Looks until `done` accepts what was seen or time is up, and returns the last thing seen either way. The last look
 * begins after the deadline: one that only ends there, such as a request that timed out, tells how things stood earlier.
 */
export async function poll<T>(look: () => Promise<T>, done: (seen: T) => boolean, options: PollOptions): Promise<T> {
  const deadline = performance.now() + options.seconds * 1000;
  for (;;) {
    const isLast = performance.now() >= deadline;
    const seen = await look();
    if (done(seen) || isLast) return seen;
    await pause(options.everyMs ?? 300);
  }
}

/**
 * Waits until `obstacle` finds nothing in the way. An error counts as an obstacle, because faults cause API errors on
 * purpose. Running out of time is an error that names the last obstacle. FAULTDRILL_TIMEOUT_SCALE stretches the time.
 */
export async function waitFor(
  goal: string,
  obstacle: () => Promise<string | undefined>,
  seconds = 90,
  everyMs = 200,
): Promise<void> {
  const last = await poll(
    () => obstacle().catch(messageOf),
    (seen) => seen === undefined,
    // Looking often would take the processor time that a slow machine needs for the work itself.
    { seconds: scaled(seconds), everyMs: scaled(everyMs) },
  );
  if (last !== undefined) {
    throw new Problem(
      `Gave up after ${scaled(seconds)} s of waiting for ${goal}: ${last}`,
      `Run the command again. If it fails the same way, run \`faultdrill doctor\`, then \`faultdrill down\`. ${ifSlow}`,
    );
  }
}
