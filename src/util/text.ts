/** Escapes control and text-direction characters, so that text from a cluster cannot control the terminal. */
export function escapeControls(text: string): string {
  return text.replace(/[^\P{Cc}\n]|\p{Bidi_Control}/gu, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length <= 2 ? `\\x${code.padStart(2, '0')}` : `\\u${code.padStart(4, '0')}`;
  });
}

/** The text without the characters that show nothing, such as zero-width spaces. */
export const visible = (text: string): string =>
  text
    .replace(/[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cf}\u2800]/gu, '')
    .replace(/\s+/g, ' ')
    .trim();

/** A count with its noun, such as "1 pod" or "2 pods". */
export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : plural}`;

/** The first few, such as "a, b and 3 more". */
export const someOf = (names: string[], most: number): string =>
  names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');

export const megabytes = (bytes: number): string => `${Math.ceil(bytes / 1e6)} MB`;

/** JSON that is safe to print. JSON.stringify alone does not escape C1 control and text-direction characters. */
export const toJson = (value: unknown): string =>
  JSON.stringify(value, null, 2).replace(
    /[\x7f-\x9f\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** Formats a duration, such as 4:05 or 1:04:05. */
export function clock(seconds: number): string {
  const whole = Math.round(seconds);
  const [hours, minutes, rest] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60];
  const twoDigits = (number: number) => String(number).padStart(2, '0');
  return hours > 0 ? `${hours}:${twoDigits(minutes)}:${twoDigits(rest)}` : `${minutes}:${twoDigits(rest)}`;
}

/** The current UTC time, such as 20260101T093000. Names that begin with it sort by age. */
export const timeForFileName = (): string => new Date().toISOString().replace(/[-:]|\..*/g, '');

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** The pattern that matches exactly this text. */
export const asPattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
