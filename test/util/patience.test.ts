import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { mostStretch, Patience } from '../../src/util/patience.ts';

afterEach(() => vi.restoreAllMocks());

/** The second at which a wait of 30 s gives up, on a fake clock. */
function givesUpAt(obstacleAt, idleAt) {
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now * 1000);
  const patience = new Patience(30, () => idleAt(now));
  while (patience.note(obstacleAt(now)) || !patience.isOver()) now += 1;
  return now;
}

test.each([
  ['nothing changes', 30, () => 'stuck', () => 1],
  ['the same two obstacles take turns', 31, (now) => (now % 2 ? 'crashed' : 'starting'), () => 1],
  ['a pod gets ready every 20 s, twice', 70, (now) => `${Math.min(2, Math.floor(now / 20))} of 3 pods ready`, () => 1],
  ['every core is busy for 40 s', 60, () => 'stuck', (now) => (now <= 40 ? 0 : 1)],
])('when %s, it gives up after %i s', (_when, seconds, obstacleAt, idleAt) => {
  expect(givesUpAt(obstacleAt, idleAt)).toBe(seconds);
});

test('no wait is shorter than its time, or goes on for ever', () => {
  fc.assert(
    fc.property(fc.func(fc.string()), fc.func(fc.constantFrom(0, 0.5)), (obstacleAt, idleAt) => {
      const seconds = givesUpAt(obstacleAt, idleAt);
      return seconds >= 30 && seconds <= 30 * mostStretch;
    }),
  );
});
