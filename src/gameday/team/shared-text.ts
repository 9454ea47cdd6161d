// A text that teammates type together. Yjs merges their edits, in any order and however often each one arrives.
import * as Y from 'yjs';
import { z } from 'zod';
import { BadRequest } from '../bad-request.ts';
import type { Attempt } from '../event/state.ts';
import { notAllowed } from '../not-allowed.ts';
import { addEdits, editsOf, longestText, setText, textOf, tooLong } from './edits.ts';

/** The edits of a text must fit into a request's body, because a page sends them all. */
const longestEdits = 120_000;

/** A page sends `edits`, and a script may send the whole `text`. */
export const editSchema = z
  .object({ text: z.string().max(longestText, tooLong), edits: z.base64() })
  .partial()
  .refine(({ text, edits }) => text !== undefined || edits !== undefined, 'The body needs a text.');

/** By attempt and name, the edits as they were typed. What is stored has no secrets. */
const typed = new WeakMap<Attempt, Record<string, string>>();

export class SharedText {
  readonly #attempt: Attempt;
  readonly #name: string;
  readonly #plain: Record<string, unknown>;

  /** The text is `plain[name]`, and its edits are stored in the attempt. */
  constructor(attempt: Attempt, name: string, plain: object = attempt) {
    this.#attempt = attempt;
    this.#name = name;
    this.#plain = plain as Record<string, unknown>;
  }

  get edits(): string {
    const known = typed.get(this.#attempt)?.[this.#name] ?? this.#attempt.edits?.[this.#name];
    if (known) return known;
    // With a fixed id, every server makes the same first edit of a text that has none yet.
    const doc = Object.assign(new Y.Doc(), { clientID: 0 });
    return editsOf(setText(doc, String(this.#plain[this.#name])));
  }

  /** Returns the text as it is stored, which is after `hide`. */
  edit({ text, edits }: z.infer<typeof editSchema>, hide = (whole: string) => whole): string {
    const doc = addEdits(new Y.Doc(), this.edits);
    try {
      if (edits) addEdits(doc, edits);
    } catch {
      throw new BadRequest('The edits are damaged. Reload the page.');
    }
    if (text !== undefined) setText(doc, text);
    const merged = editsOf(doc);
    if (textOf(doc).length > longestText || merged.length > longestEdits)
      throw notAllowed(`With your teammates' edits, this is too long. ${tooLong}`);
    typed.set(this.#attempt, { ...typed.get(this.#attempt), [this.#name]: merged });
    const stored = hide(textOf(doc));
    this.#attempt.edits = { ...this.#attempt.edits, [this.#name]: editsOf(setText(doc, stored)) };
    this.#plain[this.#name] = stored;
    return stored;
  }
}
