// What the server and the pages do with a shared text. Its edits travel as base64.
import { fromBase64, toBase64 } from 'lib0/buffer';
import { simpleDiffStringWithCursor } from 'lib0/diff';
import * as Y from 'yjs';

export const longestText = 5000;
export const tooLong = `A text may have at most ${longestText} characters.`;

export const textOf = (doc: Y.Doc): string => doc.getText().toString();
export const editsOf = (doc: Y.Doc): string => toBase64(Y.encodeStateAsUpdate(doc));

export function addEdits(doc: Y.Doc, edits: string): Y.Doc {
  Y.applyUpdate(doc, fromBase64(edits));
  return doc;
}

/** `caret` is where the change ended. It decides which of several equal letters is the new one. */
export function setText(doc: Y.Doc, text: string, caret = text.length): Y.Doc {
  const before = textOf(doc);
  const { index, remove, insert } = simpleDiffStringWithCursor(
    before,
    text,
    Math.min(caret, caret - text.length + before.length),
  );
  doc.getText().delete(index, remove);
  doc.getText().insert(index, insert);
  return doc;
}
