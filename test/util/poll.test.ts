import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { poll } from '../../src/util/poll.ts';

afterEach(() => vi.restoreAllMocks());

/** Each check takes `checkMs` on a fake clock, and returns the state from when the check began. */
async function pollWithFakeClock({ seconds, checkMs, fixedAt }) {
  let now = 0;
  let checks = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const check = async () => {
    const isFixed = now >= fixedAt;
    now += checkMs;
    checks += 1;
    return isFixed;
  };
  return { seen: await poll(check, Boolean, { seconds, everyMs: 0 }), checks };
}

test('a fix before the deadline is detected, even if each check is slow', async () => {
  const times = fc.record({ checkMs: fc.integer({ min: 500, max: 9000 }), fixedAt: fc.nat(3000) });
  await fc.assert(fc.asyncProperty(times, async (each) => (await pollWithFakeClock({ seconds: 3, ...each })).seen));
});

test('without a fix, exactly one check starts after the deadline', async () => {
  expect(await pollWithFakeClock({ seconds: 3, checkMs: 3000, fixedAt: Infinity })).toEqual({ seen: false, checks: 2 });
  expect(await pollWithFakeClock({ seconds: 0, checkMs: 3000, fixedAt: Infinity })).toEqual({ seen: false, checks: 1 });
});
