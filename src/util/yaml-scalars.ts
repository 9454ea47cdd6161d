// How Kubernetes reads an unquoted YAML scalar. It uses sigs.k8s.io/yaml, which follows YAML 1.1 with some differences:
// a date or a base-60 number such as 1:30 is a string, and 0o14 and 1e3 are numbers.

const spellings = (words: string[]): string[] =>
  words.flatMap((word) => [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)]);

const booleans = new Map<string, boolean>([
  ...spellings(['true', 'yes', 'y', 'on']).map((word) => [word, true] as const),
  ...spellings(['false', 'no', 'n', 'off']).map((word) => [word, false] as const),
]);

// Both functions run on every key and value of the input, so each starts with a cheap test that most strings fail.

export const booleanOf = (text: string): boolean | undefined => (text.length > 5 ? undefined : booleans.get(text));

export function numberOf(text: string): number | undefined {
  if (text.charAt(0) > '9') return undefined;
  if (/^[-+]?\.(inf|Inf|INF)$/.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  if (/^\.(nan|NaN|NAN)$/.test(text)) return NaN;
  // Underscores are ignored. After a leading dot, they are allowed only between two digits.
  const digits = text.replace(text.startsWith('.') ? /(?<=\d)_(?=\d)/g : /_/g, '');
  return prefixedIntegerOf(digits) ?? decimalOf(digits);
}

/** A binary, octal or hexadecimal integer. It must fit in 64 bits. */
function prefixedIntegerOf(text: string): number | undefined {
  const [, sign, digits] = /^([-+]?)(0b[01]+|0o?[0-7]+|0x[\da-f]+)$/i.exec(text) ?? [];
  if (!digits) return undefined;
  const value = BigInt(digits.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n);
  return value >= -(2n ** 63n) && value < 2n ** (sign ? 63n : 64n) ? Number(value) : undefined;
}

function decimalOf(text: string): number | undefined {
  const isDecimal = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text);
  return isDecimal && Number.isFinite(Number(text)) ? Number(text) : undefined;
}
