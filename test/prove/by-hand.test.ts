import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { debriefFormats } from '../../src/cli/output/debrief.ts';
import { debriefOf } from '../../src/debrief/debrief.ts';
import { changesFields } from '../../src/prove/by-hand/arguments.ts';
import { contentOf, hasChange, withChange } from '../../src/prove/by-hand/change.ts';
import { wayFor, ways } from '../../src/prove/by-hand/ways.ts';
import { checkDebrief } from '../../src/prove/full-score.ts';
import { happened } from '../support/drills.ts';

test('four seeds in a row make a fix in all four ways', () => {
  fc.assert(
    fc.property(fc.string(), fc.nat(), fc.nat(9), (scenario, seed, fix) => {
      expect(new Set([0, 1, 2, 3].map((step) => wayFor(scenario, seed + step, fix)))).toEqual(new Set(ways));
    }),
  );
});

test.each([
  ['-n shop patch service/a -p {}', true],
  ['--namespace apply set env deployment/a A=b', true],
  ['apply -k overlays/production', true],
  ['-n patch get pods', false],
  ['rollout restart deployment/a', false],
  ['exec a -- patch file', false],
  ['replace --force -f -', false],
  ['set env deployment/a --list', false],
  ['patch service/a -p {} -o name', false],
  ['apply -f - --dry-run=server', false],
])('whether `kubectl %s` is made by hand: %s', (words, expected) => {
  expect(changesFields(words.split(' '))).toBe(expected);
});

test('a change gives the wanted fields, and keeps what the cluster has written since', () => {
  const { fields } = fc.letrec((tie) => ({
    fields: fc.dictionary(fc.constantFrom('a', 'b', 'constructor'), tie('value'), { noNullPrototype: true }),
    value: fc.oneof({ maxDepth: 3 }, fc.nat(2), fc.array(fc.nat(2), { maxLength: 2 }), tie('fields')),
  }));
  fc.assert(
    fc.property(fields, fields, (before, after) => {
      expect(withChange({ ...before, status: 1 }, { before, after })).toEqual({ ...after, status: 1 });
    }),
  );
});

test('an object has a change once that has been made in it', () => {
  const pod = (metadata) => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a', ...metadata } });
  const change = { before: contentOf(pod()), after: contentOf(pod({ labels: { app: 'a' } })) };
  expect([pod(), withChange(pod({ uid: '1' }), change)].map((each) => hasChange(each, change))).toEqual([false, true]);
});

describe('the debrief after a fix', () => {
  const fix = { fault: 'label-typo', title: 'Service catalog', diff: '' };
  const recorded = (...changes) => ({ type: 'changes', changes, at: happened.hint(5).at });
  const check = (events, formats = debriefFormats) =>
    checkDebrief(debriefOf('', [...happened.opening(), ...events, happened.verified(9, 'solved')]), formats);

  test('passes with the fix alone', () => expect(() => check([recorded(fix)])).not.toThrow());

  test.each([
    [[], 'not recorded'],
    [[recorded(fix, { title: 'Secret other', diff: '' })], 'Secret other'],
    [[happened.hint(1, 1), recorded(fix)], 'should score 100, but got 90'],
  ])('fails when it is less than perfect (%#)', (events, message) => expect(() => check(events)).toThrow(message));

  test('fails if one format cannot be written', () => {
    const formats = { ...debriefFormats, html: () => JSON.parse('{,') };
    expect(() => check([recorded(fix)], formats)).toThrow('cannot be written as html');
  });
});
