// Finds a value in a text, however it is spelt there: plain, escaped, percent-encoded, or inside base64.

import { isUtf8 } from 'node:buffer';
import { asPattern } from '../util/text.ts';

export const base64 = (text: string): string => Buffer.from(text).toString('base64');

/** The text that this base64 stands for. Returns undefined if it is no base64, or stands for other bytes than text. */
export function fromBase64(encoded: string): string | undefined {
  const bytes = Buffer.from(encoded, 'base64');
  const isWhole = bytes.toString('base64url') === encoded.replace(/=+$/, '').replaceAll('+', '-').replaceAll('/', '_');
  return isWhole && isUtf8(bytes) && !bytes.includes(0) ? String(bytes) : undefined;
}

/** Applies `change` to the text inside each stretch of base64. A stretch that changes is encoded again, or becomes `instead`. */
export function insideBase64(text: string, change: (decoded: string) => string, instead?: string): string {
  const changed = (encoded: string) => {
    const decoded = fromBase64(encoded);
    const after = decoded === undefined ? decoded : change(decoded);
    return after === undefined || after === decoded ? encoded : (instead ?? base64(after));
  };
  // A slash or a hyphen is a letter of one of the two alphabets, and a separator beside the other.
  return text.replace(/[\w+/-]{6,}={0,2}/g, (run) => {
    const whole = changed(run);
    return whole === run && /[_/-]/.test(run) ? run.replace(/[A-Za-z\d+]{6,}={0,2}/g, changed) : whole;
  });
}

const eitherCase = (hex: string): string => hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

/** As a URL, JSON, a shell, YAML or SQL may write this character. */
function spellingsOf(character: string): string {
  const others = { "'": ["'\\''", "''"], ' ': ['+'] }[character] ?? [];
  const plain = [...others, JSON.stringify(character).slice(1, -1), `\\${character}`, character];
  const percent = eitherCase(Buffer.from(character).toString('hex').replace(/../g, '%$&'));
  const unicode = `\\\\u${eitherCase(character.charCodeAt(0).toString(16).padStart(4, '0'))}`;
  return `(?:${[percent, unicode, ...new Set(plain.map(asPattern))].join('|')})`;
}

/** A longer value is a file or a key, which nobody writes into a URL. */
const longestSpelt = 500;

/** The longest stretch of a value that every spelling of it has. */
const coreOf = (value: string): string =>
  value
    .slice(0, longestSpelt)
    .split(/[^A-Za-z\d]/)
    .reduce((longest, each) => (each.length > longest.length ? each : longest));

function replacerOf(value: string, other: string, wholeWords: boolean): (text: string) => string {
  if (value.length > longestSpelt) {
    const inJson = (each: string) => JSON.stringify(each).slice(1, -1);
    return (text) => text.replaceAll(value, () => other).replaceAll(inJson(value), () => inJson(other));
  }
  const core = coreOf(value);
  // A run of backslashes is matched as one, because a pattern for each of them would take too long to fail.
  const spelt = value.replace(/\\+|[^A-Za-z\d]/gu, (found) =>
    found[0] === '\\' ? '(?:\\\\|%5[cC])+' : spellingsOf(found),
  );
  const pattern = new RegExp(wholeWords && value.length < 8 ? `(?<![A-Za-z\\d])${spelt}(?![A-Za-z\\d])` : spelt, 'g');
  return (text) => (text.includes(core) ? text.replace(pattern, () => other) : text);
}

export interface Replacing {
  /** A short value may be a part of another word by chance. With this, it stays there. */
  wholeWords?: boolean;
  /** What a stretch of base64 becomes if a value is inside it. The default is to encode the changed text again. */
  encoded?: string;
}

/** Returns a function that replaces each of these values with its other. */
export function replacing(
  pairs: Iterable<readonly [string, string]>,
  options: Replacing = {},
): (text: string) => string {
  const sorted = [...pairs].sort(([a], [b]) => b.length - a.length);
  const replacers = sorted.map(([value, other]) => replacerOf(value, other, options.wholeWords ?? false));
  // Most texts have none of the values, and one search says so.
  const anyCore = new RegExp(sorted.map(([value]) => coreOf(value)).join('|'));
  const replace = (text: string): string => {
    const plain = anyCore.test(text) ? replacers.reduce((rest, each) => each(rest), text) : text;
    return insideBase64(plain, replace, options.encoded);
  };
  return replacers.length > 0 ? replace : (text) => text;
}
