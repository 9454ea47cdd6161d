import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { poll } from '../../src/util/poll.ts';

afterEach(() => vi.restoreAllMocks());

/** Each look takes `lookMs` on a clock of our own, and sees the world as it was when the look began. */
async function watch({ seconds, lookMs, mendedAt }) {
  let now = 0;
  let looks = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const look = async () => {
    const isMended = now >= mendedAt;
    now += lookMs;
    looks += 1;
    return isMended;
  };
  return { seen: await poll(look, Boolean, { seconds, everyMs: 0 }), looks };
}

test('what mends by the deadline is seen, however long a look takes', async () => {
  const times = fc.record({ lookMs: fc.integer({ min: 500, max: 9000 }), mendedAt: fc.nat(3000) });
  await fc.assert(fc.asyncProperty(times, async (each) => (await watch({ seconds: 3, ...each })).seen));
});

test('what never mends gets one look after the deadline, and no more', async () => {
  expect(await watch({ seconds: 3, lookMs: 3000, mendedAt: Infinity })).toEqual({ seen: false, looks: 2 });
  expect(await watch({ seconds: 0, lookMs: 3000, mendedAt: Infinity })).toEqual({ seen: false, looks: 1 });
});
