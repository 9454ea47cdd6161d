import { setTimeout as pause } from 'node:timers/promises';
import { scaled, slowMachineAdvice } from './deadline.ts';
import { Patience } from './patience.ts';
import { exit, messageOf, Problem } from './problem.ts';

/** How long and how often `poll` tries. */
export interface PollOptions {
  /** How long to go on. */
  seconds: number;
  /** The pause between attempts. The default is 300. */
  everyMs?: number;
}

/**
 * Calls `observe` until `done` accepts the result or time is up, and returns the last result in both cases. The last
 * attempt begins after the deadline, because a slow attempt that only ends there describes an earlier moment.
 */
export async function poll<T>(observe: () => Promise<T>, done: (seen: T) => boolean, options: PollOptions): Promise<T> {
  const deadline = performance.now() + options.seconds * 1000;
  for (;;) {
    const isLast = performance.now() >= deadline;
    const seen = await observe();
    if (done(seen) || isLast) return seen;
    await pause(options.everyMs ?? 300);
  }
}

/** Like `poll`, for work that is slower on a busy machine: the time passes more slowly while every core is busy. */
export function pollPatiently<T>(observe: () => Promise<T>, done: (seen: T) => boolean, options: PollOptions) {
  const patience = new Patience(options.seconds);
  let isLast = false;
  const attempt = () => {
    isLast = patience.isOver();
    return observe();
  };
  return poll(attempt, (seen) => done(seen) || isLast, { ...options, seconds: Infinity });
}

/** What is in the way of a wait. A plain text is its own stage. */
export type Obstacle = string | { what: string; stage?: string };

/** An error's message may have a port or a time in it, so only its class and its code make its stage. */
function stageOf(found: unknown): unknown {
  if (found instanceof Error) return `${found.constructor.name} ${(found as { code?: unknown }).code}`;
  return typeof found === 'object' ? (found as { stage?: string }).stage : found;
}

const textOf = (found: unknown): string => (found as { what?: string }).what ?? messageOf(found);

/** A wait ran out of time. */
export class TimeoutProblem extends Problem {}

/**
 * Waits until `obstacle` returns nothing. An error counts as an obstacle, because faults cause API errors on purpose.
 * When time is up, it throws an error that names the last obstacle. FAULTDRILL_TIMEOUT_SCALE multiplies the time, and
 * it lasts longer while the work reaches new stages, or the machine is busy.
 */
export async function waitFor(
  goal: string,
  obstacle: () => Promise<Obstacle | undefined>,
  seconds = 90,
  everyMs = 200,
): Promise<void> {
  const patience = new Patience(scaled(seconds));
  let last: unknown;
  for (let isLast = false; !isLast; ) {
    isLast = patience.isOver();
    last = await obstacle().catch((error: unknown) => error ?? 'it failed');
    if (last === undefined) return;
    if (patience.note(stageOf(last))) isLast = false;
    // Frequent attempts would take the processor time that a slow machine needs for the work itself.
    if (!isLast) await pause(scaled(everyMs));
  }
  // Bad input, such as a mistake in a scenario, already has its own message and next step.
  if (last instanceof Problem && last.status === exit.usage) throw last;
  throw new TimeoutProblem(
    `Gave up after ${Math.max(scaled(seconds), Math.floor(patience.waited()))} s of waiting for ${goal}: ${textOf(last)}`,
    `Run the command again. If it fails the same way, run \`faultdrill doctor\`, then \`faultdrill down\`. ${slowMachineAdvice}`,
    exit.environment,
    last,
  );
}
