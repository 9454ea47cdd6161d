// Reads a YAML file that a person writes by hand, and reports each mistake in it with its line.

import { readFileSync, statSync } from 'node:fs';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { decode } from './decode.ts';
import { messageOf, UsageProblem } from './problem.ts';
import { visible } from './text.ts';
import { valueOfDocument } from './yaml-aliases.ts';

export const largestUserFile = 256 * 1024;

export const normalizeKey = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, '');

/** `{token:abc}`, with no space, is a key that has its value in it. */
const shownKey = (key: unknown): string => String(key).replace(/:.+/s, ':…');

const wrongType = ({ input, expected }: { input?: unknown; expected?: string }) =>
  input === undefined
    ? 'is missing.'
    : `must be ${{ array: 'a list', record: 'a mapping' }[expected ?? ''] ?? 'a single value'}.`;

/** A text or a mapping. A union would not say what is wrong with the one of the two that was meant. */
export const textOr = <Text, Other>(text: z.ZodType<Text>, other: z.ZodType<Other>) =>
  z.unknown().transform((given, { issues }): Text | Other => {
    const parsed = (typeof given === 'string' ? text : other).safeParse(given, { error: wrongType });
    if (parsed.success) return parsed.data;
    for (const { message, path } of parsed.error.issues) issues.push({ code: 'custom', input: given, message, path });
    return z.NEVER;
  });

/** A YAML mapping. Letter case, spaces, hyphens and underscores in its keys are ignored, and no key may appear twice. */
export function mapping<Shape extends z.ZodRawShape>(shape: Shape, error: string) {
  const known = Object.keys(shape);
  const withKnownKeys = (value: unknown) => {
    if (value?.constructor !== Object) return value;
    const knownKey = (key: string) =>
      known.find((each) => normalizeKey(each) === normalizeKey(key) && !Object.hasOwn(value, each)) ?? key;
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [knownKey(key), each]));
  };
  const explain = (issue: { code: string; keys?: string[] }) =>
    issue.code === 'unrecognized_keys'
      ? `"${shownKey(issue.keys?.[0])}" is not a known key, or appears twice. The keys are ${known.join(', ')}.`
      : error;
  return z.preprocess(withKnownKeys, z.strictObject(shape, { error: explain }));
}

export const wholeNumber = (min: number, max: number) =>
  z
    .string()
    .trim()
    .refine(
      (text) => /^\d+$/.test(text) && +text >= min && +text <= max,
      `must be a whole number from ${min} to ${max}.`,
    )
    .transform(Number);

/** A name for people to read. */
export const displayName = (longest: number) =>
  z
    .string()
    .transform((text) => text.normalize().replace(/\s+/g, ' ').trim())
    .refine((text) => text.length > 0 && text.length <= longest, `must be a name of 1 to ${longest} characters.`)
    .refine((text) => !text || visible(text), 'has only invisible characters. Type the name again.');

/** A word in any letter case. */
export const word = z.string().trim().toLowerCase().min(1, 'must not be empty.');

export const oneOf = <const Words extends readonly [string, ...string[]]>(words: Words) =>
  word.pipe(z.enum(words, `must be one of ${words.join(', ')}.`));

export const list = <Item extends z.ZodType>(item: Item, most: number) =>
  z.array(item).min(1, 'must not be empty.').max(most, `must have at most ${most} entries.`);

/** A list that may be missing or empty. A single value counts as a list of one. */
export const optionalList = <Item extends z.ZodType>(item: Item, most: number) =>
  z
    .preprocess(
      (value) => (value && value !== 'null' && value !== '~' ? [value].flat() : []),
      z.array(item).max(most, `must have at most ${most} entries.`),
    )
    .default([]);

/** The version of the file's format. Only the first exists. */
export const formatVersion = z
  .string()
  .trim()
  .refine((text) => text === '1', 'must be 1. If a newer faultdrill wrote this file, upgrade faultdrill.')
  .optional();

/** Text that was pasted from a chat or a web page can have no-break spaces and Markdown code fences. */
export const userText = (bytes: Uint8Array): string =>
  decode(bytes)
    .replace(/\r\n?/g, '\n')
    .replaceAll('\u00a0', ' ')
    .replace(/^```.*/gm, '');

/** A key may be there with no value. */
export const optional = <Value extends z.ZodType>(value: Value) =>
  z.preprocess((given) => given || undefined, value.optional()).optional();

export interface FileKind<Schema extends z.ZodType> {
  schema: Schema;
  /** What one file holds, such as "event". */
  noun: string;
  /** Completes the sentence "the file …" for a file that has nothing in it. */
  needs: string;
  /** The next step after a mistake. */
  next: string;
}

export interface UserFile<Value> {
  value: Value;
  /** A sentence about the value at this path, which begins with its file and line. */
  describe(path: PropertyKey[], message: string): string;
  /** Runs `work`, and describes what it throws as a mistake at this path. */
  mistakeIn(path: PropertyKey[], work: () => unknown): string | undefined;
  /** Throws if any of these is a mistake. */
  refuse(mistakes: (string | false | undefined)[]): void;
}

export function readUserFile<Schema extends z.ZodType>(
  file: string,
  kind: FileKind<Schema>,
): UserFile<z.output<Schema>> {
  const found = statSync(file, { throwIfNoEntry: false });
  if (!found?.isFile()) throw new UsageProblem(`There is no file ${file}.`, kind.next);
  if (found.size > largestUserFile)
    throw new UsageProblem(`${file} is larger than ${largestUserFile / 1024} KiB.`, kind.next);
  return parseUserText(file, userText(readFileSync(file)), kind);
}

/** `file` is what the text is called in messages. */
export function parseUserText<Schema extends z.ZodType>(
  file: string,
  text: string,
  kind: FileKind<Schema>,
): UserFile<z.output<Schema>> {
  const invalidFile = (...mistakes: string[]) => new UsageProblem(mistakes.join('\n'), kind.next);
  const lineCounter = new LineCounter();
  // With the failsafe schema every value is a string, so a team may be called 007 or No.
  const documents = parseAllDocuments(text, { schema: 'failsafe', merge: true, lineCounter });
  const at = (offset = 0) => `${file}:${lineCounter.linePos(offset).line || 1}:`;
  if (text.includes('\0')) throw invalidFile(`${at()} this is not UTF-8 text. Save it as UTF-8.`);
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error)
    throw invalidFile(
      `${at(error.pos[0])} not YAML. ${error.message.split(' at line')[0]}.${error.code === 'MULTILINE_IMPLICIT_KEY' ? ' A title needs a # before it.' : ''}`,
    );
  const [document, second] = documents.filter(({ contents }) => contents && !isScalar(contents));
  if (!document) throw invalidFile(`${at()} the file ${kind.needs}`);
  if (second)
    throw invalidFile(
      `${at(second.contents?.range[0])} a second ${kind.noun} begins here, but a file can have only one.`,
    );

  const describe = (path: PropertyKey[], message: string) =>
    `${at(offsetOf(document, path))} ${z.core.toDotPath(path.map((step) => (typeof step === 'string' ? shownKey(step) : step))) || 'the file'}: ${message}`;
  const resultOrMistake = <T>(path: PropertyKey[], work: () => T): T | string => {
    try {
      return work();
    } catch (thrown) {
      return describe(path, messageOf(thrown));
    }
  };
  const parsed = resultOrMistake([], () => kind.schema.safeParse(valueOfDocument(document), { error: wrongType }));
  if (typeof parsed === 'string') throw invalidFile(parsed);
  if (!parsed.success)
    throw invalidFile(
      ...parsed.error.issues.map((issue) =>
        describe([...issue.path, ...('keys' in issue ? issue.keys.slice(0, 1) : [])], issue.message),
      ),
    );
  return {
    value: parsed.data,
    describe,
    mistakeIn: (path, work) => resultOrMistake(path, () => void work()),
    refuse(mistakes) {
      const sentences = mistakes.filter((mistake) => typeof mistake === 'string');
      if (sentences.length > 0) throw invalidFile(...sentences);
    },
  };
}

/** The position in the text of the value at `path`. If that value is missing, the position of its nearest parent. */
function offsetOf(document: Document, path: PropertyKey[]): number | undefined {
  let [node, nearest]: unknown[] = [document.contents, document.contents];
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => normalizeKey(String(key)) === normalizeKey(String(step)))
      : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    nearest = pair?.key ?? node ?? nearest;
  }
  return isNode(nearest) ? nearest.range?.[0] : undefined;
}
