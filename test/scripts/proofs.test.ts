import fc from 'fast-check';
import { expect, test } from 'vitest';
import { always, chooseProofs, limits } from '../../scripts/proofs/choose.ts';

const others = Array.from({ length: 120 }, (_each, index) => `scenario-${index}`);
const all = [...always, ...others];
const countWith = (optional) => (ids, share) => ids.length * (2 + Math.floor(optional * share));

test('CI proves the five fixed scenarios and the changed ones, or names those that it has no time for', () => {
  fc.assert(
    fc.property(fc.subarray(all), fc.nat(), fc.nat(40), (changed, turn, optional) => {
      const count = countWith(optional);
      const { ids, share, leftOut } = chooseProofs(all, changed, turn, count);
      expect(ids).toEqual(expect.arrayContaining(always));
      expect([...ids, ...leftOut]).toEqual(expect.arrayContaining(changed));
      expect(new Set(ids).size).toBe(ids.length);
      expect(count(ids, share)).toBeLessThanOrEqual(limits.trials);
      if (share < 1) expect(count(ids, Math.round(share * 50 + 1) / 50)).toBeGreaterThan(limits.trials);
      if (changed.length <= limits.scenarios - always.length) expect(leftOut).toEqual([]);
    }),
  );
});

test('the rotating scenarios reach the whole catalogue', () => {
  const proved = Array.from({ length: 40 }, (_each, turn) => chooseProofs(all, [], 500 + turn, countWith(8)).ids);
  expect(new Set(proved.flat())).toEqual(new Set(all));
});
