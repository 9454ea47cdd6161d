import fc from 'fast-check';
import { expect, test } from 'vitest';
import { times } from '../../verifiers/replies.ts';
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
  [{ app: 'cart' }, signedBy('web-0'), 'answered by something other than cart'],
  [{ app: 'shop' }, answered(), 'answered by something other than shop'],
  [{ body: /^Welcome$/ }, answered(), undefined],
  [{ body: /cart/ }, answered(), 'not the expected answer'],
  [{ body: /refused/ }, { outcome: 'refused', body: 'refused' }, 'refused'],
])('with %o expected, the problem with %j is %s', (expected, reply, problem) => {
  expect(problemWith(reply, expected)).toBe(problem);
});

test('the sentence counts the failures and names each kind once, whatever the order of the replies', () => {
  const outcomes = fc.array(fc.constantFrom('answered', 'answered', 'refused', 'reset', 'timed out'));
  fc.assert(
    fc.property(outcomes, (all) => {
      const failed = all.filter((outcome) => outcome !== 'answered');
      const kinds = ['refused', 'reset', 'timed out'].filter((kind) => all.includes(kind)).join(', ');
      const replies = all.map((outcome) => ({ outcome }));
      expect(describeFailures(replies, {}, 'calls')).toBe(
        failed.length > 0 ? `${failed.length} of ${all.length} calls failed: ${kinds}.` : undefined,
      );
    }),
  );
});

test('a pattern with the g flag matches every reply', () => {
  expect(describeFailures(times(4, answered()), { body: /Welcome/g })).toBeUndefined();
});
