import fc from 'fast-check';
import { expect, test } from 'vitest';
import { always, chooseProofs } from '../../scripts/proofs/choose.ts';

const others = Array.from({ length: 120 }, (_each, index) => `scenario-${index}`);
const all = [...always, ...others];

test('CI proves the five fixed scenarios and the changed ones, or names those that it has no time for', () => {
  fc.assert(
    fc.property(fc.subarray(all), fc.nat(), (changed, turn) => {
      const { ids, share, leftOut } = chooseProofs(all, changed, turn);
      expect(ids).toEqual(expect.arrayContaining(always));
      expect([...ids, ...leftOut]).toEqual(expect.arrayContaining(changed));
      expect(new Set(ids).size).toBe(ids.length);
      expect(ids.length * (2 + 8 * share)).toBeLessThan(42);
      if (changed.length <= 11) expect(leftOut).toEqual([]);
    }),
  );
});

test('the rotating scenarios reach the whole catalogue', () => {
  const proved = Array.from({ length: 30 }, (_each, turn) => chooseProofs(all, [], 500 + turn).ids);
  expect(new Set(proved.flat())).toEqual(new Set(all));
});
