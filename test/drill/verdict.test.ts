import fc from 'fast-check';
import { expect, test } from 'vitest';
import { verdictOf } from '../../src/drill/store/verdict.ts';
import { mismatch } from '../../src/drill/verify/confirm.ts';

const results = fc.array(
  fc.record({
    kind: fc.constantFrom('traffic', 'healthy', 'guard'),
    status: fc.constantFrom('pass', 'pass', 'fail', 'unknown'),
  }),
  { maxLength: 5 },
);
const flowing = { kind: 'traffic', status: 'pass' };

test('solved means that traffic was checked and every check passed', () => {
  fc.assert(
    fc.property(results, (checks) => {
      const earned = checks.every(({ status }) => status === 'pass') && checks.some(({ kind }) => kind === 'traffic');
      return (verdictOf(checks) === 'solved') === earned;
    }),
  );
});

test('broken comes first, then unknown, then workaround', () => {
  fc.assert(fc.property(results, (checks) => verdictOf([...checks, { kind: 'healthy', status: 'fail' }]) === 'broken'));
  const objection = { kind: 'guard', status: 'fail' };
  expect(verdictOf([flowing, objection, { kind: 'guard', status: 'unknown' }])).toBe('unknown');
  expect(verdictOf([flowing, objection])).toBe('workaround');
});

test('only the expected symptom confirms an outage', () => {
  const fault = { symptoms: { ip: /refused/ } };
  const failing = (evidence) => ({ id: 'ip', kind: 'traffic', status: 'fail', evidence });
  expect(mismatch(fault, [failing('refused')])).toBeUndefined();
  expect(mismatch(fault, [failing('timed out')])).toContain('should fail with');
  expect(mismatch(fault, [failing('refused'), { id: 'other', kind: 'healthy', status: 'fail' }])).toContain(
    'should pass',
  );
});

test("a later fault's symptom is accepted only if the first fault does not hide it", () => {
  const first = { symptoms: { ip: /refused/, callers: /refused/ } };
  const inTheCaller = { symptoms: { ip: 'passes', callers: /not sent/ } };
  const behind = { symptoms: { ip: /timed out/, callers: /timed out/ } };
  const seen = (ip, callers) =>
    Object.entries({ ip, callers }).map(([id, evidence]) => ({ id, kind: 'traffic', status: 'fail', evidence }));
  expect(mismatch(first, seen('refused', 'not sent'), [inTheCaller])).toBeUndefined();
  expect(mismatch(first, seen('not sent', 'not sent'), [inTheCaller])).toContain('check ip');
  expect(mismatch(first, seen('refused', 'timed out'), [behind, inTheCaller])).toContain('check callers');
});
