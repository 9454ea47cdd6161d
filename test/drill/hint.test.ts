import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nextHint } from '../../src/drill/verify/hint.ts';

const faultWith = (id, ...texts) => ({
  id,
  hints: texts.map((text) => ({ text })),
  fixes: [{ title: id, run: 'fix' }],
});
const faults = [
  faultWith('a', 'Same.', 'Second of a.', 'Third of a.'),
  faultWith('b', 'Same.', 'Second of b.', 'Third of b.'),
];

test('no text is charged twice, and the stages of a fault only rise', () => {
  const topic = fc.record({
    fault: fc.constantFrom(undefined, ...faults),
    firstStage: fc.constantFrom(1, 3),
    note: fc.constantFrom(undefined, 'A note.'),
  });
  fc.assert(
    fc.property(fc.array(topic, { maxLength: 14 }), (topics) => {
      const taken = [];
      for (const each of topics) {
        const hint = nextHint(each, taken, faults);
        expect(hint.stage === 0).toBe(each.fault === undefined);
        if (each.fault) expect(hint.stage).toBeGreaterThanOrEqual(each.firstStage);
        if (hint.isNew) taken.push(hint);
      }
      const texts = taken.map(({ text }) => text.replace('A note.\n\n', ''));
      expect(new Set(texts).size).toBe(texts.length);
      for (const { id } of faults) {
        const stages = taken.filter(({ fault }) => fault === id).map(({ stage }) => stage);
        expect(stages).toEqual([...new Set(stages)].sort());
      }
    }),
  );
});

test('after the last hint, asking again repeats it for nothing', () => {
  const taken = [];
  for (let count = 0; count < 4; count += 1) taken.push(nextHint({ fault: faults[0] }, taken));
  expect(taken.map(({ stage }) => stage)).toEqual([1, 2, 3, 4]);
  expect(nextHint({ fault: faults[0] }, taken)).toEqual({ ...taken[3], isNew: false });
});
