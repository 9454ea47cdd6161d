import type { html } from 'hono/html';
import { escapeControls } from '../util/text.ts';

/** The result of an `html` template. It is a promise only if a value in the template is one, and none of ours is. */
export type Html = ReturnType<typeof html>;

/**
 * Turns a whole HTML or XML document into a string. `html` escapes markup, but not control and direction characters.
 * Those can act on a terminal or reorder text. XML also forbids most control characters, U+FFFE and U+FFFF.
 */
export const renderMarkup = (document: Html): string =>
  escapeControls(String(document)).replace(/[\ufffe\uffff]/g, '\ufffd');
