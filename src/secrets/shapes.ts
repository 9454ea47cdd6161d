// Makes up a value that has the length and the kinds of characters of a real one, and says nothing else about it.
import { drawFrom } from '../api/random.ts';
import { base64 } from './encodings.ts';

const [digits, lower] = ['0123456789', 'abcdefghijklmnopqrstuvwxyz'];

function alphabetsOf(value: string): string[] {
  const isHex = /^([\da-f-]+|[\dA-F-]+)$/.test(value);
  const letters = isHex ? lower.slice(0, 6) : lower;
  const used = [letters, letters.toUpperCase(), digits].filter((each) => [...each].some((one) => value.includes(one)));
  return used.length > 0 ? used : [lower];
}

/** The same `place` gives the same value, so a folder does not change when it is written again. */
export function ofSameShape(value: string, place: string): string {
  if (/^eyJ[\w-]+\.eyJ[\w-]+\.[\w-]+$/.test(value)) {
    const parts = ['{"alg":"HS256","typ":"JWT"}', '{"sub":"drill"}'].map((each) => base64(each).replace(/=/g, ''));
    return [...parts, ofSameShape('aA0'.repeat(14), place)].join('.');
  }
  const [draw, alphabets] = [drawFrom(1), alphabetsOf(value)];
  // A hash begins with its method. The hyphens of a UUID, and the padding of base64, are a part of the form too.
  const kept = /^\$\w+\$(\d\d\$)?|\$/.exec(value)?.[0].length ?? 0;
  const isHash = kept > 3 && value.startsWith('$');
  const isForm = (character: string, index: number) =>
    (isHash && (index < kept || character === '$')) ||
    (character === '-' && /^[\da-f]{8}-[\da-f-]{27}$/i.test(value)) ||
    (character === '=' && /^=+$/.test(value.slice(index)) && value.length % 4 === 0);
  // A rule for passwords may want a symbol. This one needs no escaping anywhere.
  const wantsSymbol = !isHash && /[^A-Za-z\d+/=]/.test(value) && /[A-Z]/.test(value) && !/^[\dA-F-]+$/.test(value);
  const made = [...value].map((character, index) => {
    if (isForm(character, index)) return character;
    if (wantsSymbol && index === 3) return '_';
    // The first characters are one of each kind. The very first is no zero, in case it is read as a number.
    const from = (alphabets[index] ?? alphabets.join('')).slice(index === 0 ? 1 : 0);
    return from[draw.number(`${place} ${index}`, 0, 0, from.length - 1)];
  });
  return made.join('');
}
