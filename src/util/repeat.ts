import { setTimeout as pause } from 'node:timers/promises';

/** Calls `update` again and again until the signal is aborted. A failure is ignored, because the next call may work. */
export async function repeat(
  signal: AbortSignal,
  update: () => Promise<unknown> | undefined | false,
  intervalMs: (tookMs: number) => number,
): Promise<void> {
  while (!signal.aborted) {
    const began = performance.now();
    await Promise.resolve(update()).catch(() => {});
    await pause(intervalMs(performance.now() - began));
  }
}
