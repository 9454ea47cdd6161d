import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as Y from 'yjs';
import { withHidden } from '../../src/drill/changes/secrets.ts';
import { addEdits, editsOf, setText, textOf } from '../../src/gameday/team/edits.ts';
import { SharedText } from '../../src/gameday/team/shared-text.ts';

const opened = (attempt) => addEdits(new Y.Doc(), new SharedText(attempt, 'diagnosis').edits);
const save = (attempt, doc, hide) => new SharedText(attempt, 'diagnosis').edit({ edits: editsOf(doc) }, hide);

test("each teammate's letters stay once and in order, whatever is lost, repeated or restarted", () => {
  const step = fc.tuple(fc.nat(1), fc.constantFrom('type', 'type', 'save', 'load', 'restart'));
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
      let attempt = { diagnosis: '..' };
      const [docs, typed] = [
        [opened(attempt), opened(attempt)],
        ['', ''],
      ];
      for (const [who, action] of steps) {
        const [doc, letter] = [docs[who], String.fromCodePoint([0x61, 0x410][who] + typed[who].length)];
        if (action === 'type') {
          const at = textOf(doc).indexOf(typed[who].at(-1) ?? '.') + 1;
          setText(doc, textOf(doc).slice(0, at) + letter + textOf(doc).slice(at), at + 1);
          typed[who] += letter;
        } else if (action === 'save') save(attempt, doc);
        else if (action === 'load') addEdits(doc, editsOf(opened(attempt)));
        else attempt = JSON.parse(JSON.stringify(attempt));
      }
      const [text] = docs.map((doc) => save(attempt, doc)).slice(-1);
      const only = (letters) => [...text].filter((letter) => letters.includes(letter)).join('');
      expect([...typed.map(only), only('.')]).toEqual([...typed, '..']);
    }),
  );
});

test('a secret that is typed letter by letter is in nothing that is stored', () => {
  const attempt = { diagnosis: '' };
  const doc = opened(attempt);
  for (const letter of 'It is Canary7pw9Xy, not x')
    save(attempt, setText(doc, textOf(doc) + letter), (text) => withHidden(text, ['Canary7pw9Xy']));
  expect([attempt.diagnosis, atob(attempt.edits.diagnosis)]).toEqual([
    'It is (hidden), not x',
    expect.not.stringMatching(/Canary|pw9/),
  ]);
});

test('a text that would be too long, or damaged edits, change nothing', () => {
  const attempt = { diagnosis: 'a'.repeat(4000) };
  const doc = setText(opened(attempt), 'a'.repeat(5001));
  expect(() => save(attempt, doc)).toThrow('too long');
  expect(() => new SharedText(attempt, 'diagnosis').edit({ edits: '////' })).toThrow('damaged');
  expect(attempt).toEqual({ diagnosis: 'a'.repeat(4000) });
});
