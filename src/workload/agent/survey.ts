import { setTimeout as pause } from 'node:timers/promises';
import { knock } from './knock.ts';
import type { Errand, Knock, Outcomes } from './protocol.ts';

/** Requests are spread out, to about a hundred a second, so that a check is no load test. */
const gapMs = 10;

export function survey(errands: Errand[]): Promise<Outcomes[]> {
  let next = 0;
  const paced = async (request: Knock) => {
    next = Math.max(next, performance.now()) + gapMs;
    await pause(next - performance.now() + (request.afterMs ?? 0));
    return knock(request);
  };
  return Promise.all(
    errands.map(async (errand) => {
      const always = await Promise.all(errand.always.map(paced));
      return { always, onFailure: always.every(({ ok }) => ok) ? [] : await Promise.all(errand.onFailure.map(paced)) };
    }),
  );
}
