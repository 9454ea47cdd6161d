import fc from 'fast-check';
import { expect, test } from 'vitest';
import { typoOf } from '../../scenarios/_faults/typo.ts';
import { bannerPattern, bodyPattern } from '../../src/adopt/patterns.ts';
import { drawFrom } from '../../src/api/random.ts';

test.each([
  [['<html><title>Shop (new)</title>1', '<html><title>Shop (new)</title>2'], '<title>Shop \\(new\\)</title>'],
  [['{"status":"ok","at":1}', '{"status":"ok","at":2}'], '"status"'],
  [['hello from web-5f7c9-abcde'], 'hello from'],
  [['web-5f7c9-abcde'], undefined],
  [['Tue Jan 6'], undefined],
  [['blue', 'green'], undefined],
  [[''], undefined],
])('the pattern for %j has nothing that changes', (bodies, pattern) => {
  expect(bodyPattern(bodies, ['web-5f7c9-abcde'])).toBe(pattern);
});

test('a greeting is known by its first word', () => {
  expect(['220 relay-x7 ready', 'SSH-2.0-x', 'J\0\0\0\n8.4'].map((banner) => bannerPattern([banner], []))).toEqual([
    '^220',
    '^SSH',
    '[^]',
  ]);
});

test('a learned pattern matches every answer that it was learned from', () => {
  const answer = fc
    .tuple(
      fc.constantFrom('', '<title>', '{"', 'OK '),
      fc.string({ minLength: 1 }),
      fc.constantFrom('', '</title>', '":'),
    )
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.array(answer, { minLength: 1, maxLength: 3 }), (answers) => {
      for (const learn of [bodyPattern, bannerPattern])
        for (const each of answers) expect(each).toMatch(new RegExp(learn(answers, []) ?? ''));
    }),
  );
});

test('a typo differs from its name, and is as valid', () => {
  const valid = /^[a-z0-9]([a-z0-9-]{0,20}[a-z0-9])?(\.[a-z0-9]([a-z0-9-]{0,20}[a-z0-9])?)?$/;
  fc.assert(
    fc.property(fc.stringMatching(valid), fc.nat(), (name, seed) => {
      const typo = typoOf(name, drawFrom(seed));
      expect(typo).not.toBe(name);
      expect(typo).toMatch(/^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)?$/);
    }),
  );
  expect(typoOf('a'.repeat(63), drawFrom(1))).toHaveLength(62);
});
