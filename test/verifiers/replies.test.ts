import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fail, pass, shows } from '../../src/api/observation.ts';
import { failureOf } from '../../src/traffic/expected.ts';
import { judgeReplies, times } from '../../verifiers/replies.ts';
import { answered, signedBy } from '../support/context.ts';

test.each([
  [{}, answered({ status: 299 }), undefined],
  [{}, answered({ status: undefined }), undefined],
  [{}, answered({ status: 300 }), 'HTTP 300'],
  [{}, { outcome: 'timed out' }, 'timed out'],
  [{ status: [401] }, answered({ status: 401 }), undefined],
  [{ status: [401] }, answered(), 'HTTP 200'],
  [{ status: [401] }, { outcome: 'refused' }, 'refused'],
  [{ app: 'shop' }, signedBy('web-0'), undefined],
  [{ app: 'cart' }, signedBy('web-0'), 'another app'],
  [{ app: 'shop' }, answered(), 'another app'],
  [{ body: /^Welcome$/ }, answered(), undefined],
  [{ body: /cart/ }, answered(), 'wrong answer'],
  [{ body: /refused/ }, { outcome: 'refused', body: 'refused' }, 'refused'],
])('with %o expected, the problem with %j is %s', (expected, reply, problem) => {
  expect(failureOf(reply, expected)).toBe(problem);
});

test('a failure counts the wrong replies and has each code once, whatever the order of the replies', () => {
  const outcomes = fc.array(fc.constantFrom('answered', 'answered', 'refused', 'reset', 'timed out'));
  fc.assert(
    fc.property(outcomes, (all) => {
      const failed = all.filter((outcome) => outcome !== 'answered');
      const codes = ['refused', 'reset', 'timed out'].filter((kind) => all.includes(kind));
      const evidence = `${failed.length} of ${all.length} calls failed: ${codes.join(', ')}.`;
      const replies = all.map((outcome) => ({ outcome }));
      expect(judgeReplies(replies, {}, 'calls')).toEqual(
        failed.length > 0 ? { status: 'fail', evidence, codes } : undefined,
      );
    }),
  );
});

test('a pattern with the g flag matches every reply', () => {
  expect(judgeReplies(times(4, answered()), { body: /Welcome/g })).toBeUndefined();
});

test('a symptom goes by the codes, whatever the sentence says, and by the sentence only if there are none', () => {
  const reworded = fail('The request timed out? No: nothing listens.', 'refused');
  expect([['refused'], ['timed out'], /timed out/, 'fails', 'passes'].map((each) => shows(each, reworded))).toEqual([
    true,
    false,
    true,
    true,
    false,
  ]);
  expect([fail('It timed out.'), pass('Nothing timed out.')].map((seen) => shows(['timed out'], seen))).toEqual([
    true,
    false,
  ]);
});
