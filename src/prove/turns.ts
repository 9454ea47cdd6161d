// The workers of a proof keep every core busy, and then `verify` will not say that a slow request has failed. So a
// worker can have the machine to itself for a moment.
import { poll } from '../util/poll.ts';

let playing = 0;
let wanted: Promise<unknown> | undefined;

/** Plays one trial, unless another worker is waiting to be alone. */
export async function inTurn<T>(trial: () => Promise<T>): Promise<T> {
  while (wanted) await wanted;
  playing += 1;
  return trial().finally(() => (playing -= 1));
}

/** Does the work once every other worker has ended its trial, or is waiting here too. */
export function alone<T>(work: () => Promise<T>): Promise<T> {
  playing -= 1;
  const result = Promise.resolve(wanted)
    .then(() => poll(async () => playing <= 0, Boolean, { seconds: Infinity }))
    .then(work)
    .finally(() => {
      playing += 1;
      if (wanted === done) wanted = undefined;
    });
  const done: Promise<unknown> = result.catch(() => {});
  wanted = done;
  return result;
}
