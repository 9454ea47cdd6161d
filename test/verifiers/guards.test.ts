import { expect, test } from 'vitest';
import { causeRepaired } from '../../verifiers/guards/cause.ts';
import { contextOf, observe } from '../support/context.ts';

const passed = 'pass: No objection.';

test.each([
  [[false, false], passed],
  [[true], 'fail: Traffic flows for now, but the cause is still there.'],
  [[false, true], 'fail: Traffic flows for now, but the cause of this symptom is still there: symptom 1.'],
  [
    [true, true],
    'fail: Traffic flows for now, but the causes of these symptoms are still there: symptom 0; symptom 1.',
  ],
])('causeRepaired, when the faults report %j', async (reports, expected) => {
  const faults = reports.map((isPresent, index) => ({ present: async () => isPresent, symptom: `symptom ${index}` }));
  expect(await observe(causeRepaired(faults), contextOf())).toBe(expected);
});
