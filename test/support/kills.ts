import { setTimeout as pause } from 'node:timers/promises';
import { drawFrom } from '../../src/api/random.ts';
import { isWholeRun, seed, share } from './cluster.ts';

/** Seeded times in milliseconds, within a command that runs for about this many seconds. */
export const momentsOf = (name, count, seconds) =>
  Array.from({ length: count }, (_each, index) =>
    drawFrom(seed + 1).number(`${name} ${index}`, 0, 100, seconds * 1000),
  );

/** All of them, or in CI a share of half of them. */
export const someOf = (moments) => share(moments.filter((_moment, index) => isWholeRun || index % 2 === 0));

export async function killAfter(running, ms) {
  await Promise.race([pause(ms), running]);
  running.kill('SIGKILL');
  await running;
}
