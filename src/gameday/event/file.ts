import { readFileSync, statSync } from 'node:fs';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { defaultHintCosts } from '../../debrief/score.ts';
import { exit, messageOf, Problem } from '../../util/problem.ts';

export const fileLimits = { bytes: 256 * 1024, teams: 100, rounds: 50, name: 60, minutes: 1440 };

const normalizeKey = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, '');

/** A YAML mapping. Letter case, spaces, hyphens and underscores in its keys are ignored, and no key may appear twice. */
function mapping<Shape extends z.ZodRawShape>(shape: Shape, error: string) {
  const known = Object.keys(shape);
  const withKnownKeys = (value: unknown) => {
    if (value?.constructor !== Object) return value;
    const knownKey = (key: string) =>
      known.find((each) => normalizeKey(each) === normalizeKey(key) && !Object.hasOwn(value, each)) ?? key;
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [knownKey(key), each]));
  };
  const explain = (issue: { code: string; keys?: string[] }) =>
    issue.code === 'unrecognized_keys'
      ? `"${issue.keys?.[0]}" is not a known key, or appears twice. The keys are ${known.join(', ')}.`
      : error;
  return z.preprocess(withKnownKeys, z.strictObject(shape, { error: explain }));
}

const wholeNumber = (min: number, max: number) =>
  z
    .string()
    .trim()
    .refine(
      (text) => /^\d+$/.test(text) && +text >= min && +text <= max,
      `must be a whole number from ${min} to ${max}.`,
    )
    .transform(Number);

const name = z
  .string()
  .transform((text) => text.normalize().replace(/\s+/g, ' ').trim())
  .refine(
    (text) => text.length > 0 && text.length <= fileLimits.name,
    `must be a name of 1 to ${fileLimits.name} characters.`,
  );

/** "20", "20 min", "1.5h" or "1h30m". "1:30" is rejected, because it could mean hours or minutes. */
function minutesIn(text: string): number {
  const [, hours = 0, minutes = 0] =
    /^(?:([\d.]+) ?h(?:ours?|rs?)?)? ?(?:([\d.]+) ?(?:m|mins?|minutes?)?)?$/i.exec(text.trim()) ?? [];
  return Number(hours) * 60 + Number(minutes);
}

const minutes = z
  .string()
  .refine((text) => minutesIn(text) > 0 && minutesIn(text) <= fileLimits.minutes, {
    error: ({ input }) => `"${input}" is not a time. Write minutes, up to ${fileLimits.minutes}, such as 20 or 1h30m.`,
  })
  .transform(minutesIn);

const list = <Item extends z.ZodType>(item: Item, most: number) =>
  z.array(item).min(1, 'must not be empty.').max(most, `must have at most ${most} entries.`);

const round = mapping(
  {
    scenario: z.string().trim(),
    minutes,
    seed: wholeNumber(0, 2 ** 32 - 1).optional(),
    faults: wholeNumber(1, 6).optional(),
    pool: z.string().trim().optional(),
    hintCosts: z
      .array(wholeNumber(0, 100))
      .length(4, 'must have four numbers, one for each hint.')
      .default(defaultHintCosts),
  },
  'must have a scenario and minutes.',
);

const team = z.preprocess((value) => (value as { name?: unknown } | null)?.name ?? value, name);

const eventSchema = mapping(
  { name, teams: list(team, fileLimits.teams), rounds: list(round, fileLimits.rounds) },
  'must have a name, teams and rounds.',
);

export type EventFile = z.output<typeof eventSchema>;
export type Round = EventFile['rounds'][number];

/** Reads an event file, and reports every mistake in it with its line. `checkRound` throws if a round cannot be played. */
export function readEventFile(file: string, checkRound: (round: Round) => void): EventFile {
  const invalidFile = (...mistakes: string[]) =>
    new Problem(
      mistakes.join('\n'),
      'Nothing was created. `faultdrill gameday init` writes a valid example.',
      exit.usage,
    );
  const found = statSync(file, { throwIfNoEntry: false });
  if (!found?.isFile()) throw invalidFile(`There is no file ${file}.`);
  if (found.size > fileLimits.bytes) throw invalidFile(`${file} is larger than ${fileLimits.bytes / 1024} KiB.`);

  const lineCounter = new LineCounter();
  // Text that was pasted from a chat or a web page can have no-break spaces and Markdown code fences.
  const text = new TextDecoder()
    .decode(readFileSync(file))
    .replace(/\r\n?/g, '\n')
    .replaceAll('\u00a0', ' ')
    .replace(/^```.*/gm, '');
  // With the failsafe schema every value is a string, so a team may be called 007 or No.
  const documents = parseAllDocuments(text, {
    schema: 'failsafe',
    merge: true,
    lineCounter,
  });
  const at = (offset = 0) => `${file}:${lineCounter.linePos(offset).line || 1}:`;
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error)
    throw invalidFile(
      `${at(error.pos[0])} not YAML. ${error.message.split(' at line')[0]}.${error.code === 'MULTILINE_IMPLICIT_KEY' ? ' A title needs a # before it.' : ''}`,
    );
  const [document, second] = documents.filter(({ contents }) => contents && !isScalar(contents));
  if (!document) throw invalidFile(`${at()} the file must have a name, teams and rounds.`);
  if (second)
    throw invalidFile(`${at(second.contents?.range[0])} a second event begins here, but a file can have only one.`);

  const describe = (path: PropertyKey[], message: string) =>
    `${at(offsetOf(document, path))} ${z.core.toDotPath(path) || 'the file'}: ${message}`;
  const resultOrMistake = <T>(path: PropertyKey[], work: () => T): T | string => {
    try {
      return work();
    } catch (thrown) {
      return describe(path, messageOf(thrown));
    }
  };
  const wrongType = ({ input, expected }: { input?: unknown; expected?: string }) =>
    input === undefined ? 'is missing.' : `must be ${expected === 'array' ? 'a list' : 'a single value'}.`;
  const parsed = resultOrMistake([], () => eventSchema.safeParse(document.toJS(), { error: wrongType }));
  if (typeof parsed === 'string') throw invalidFile(parsed);
  if (!parsed.success)
    throw invalidFile(
      ...parsed.error.issues.map((issue) =>
        describe([...issue.path, ...('keys' in issue ? issue.keys.slice(0, 1) : [])], issue.message),
      ),
    );

  const { teams, rounds } = parsed.data;
  const firstIndexOf = (each: string) => teams.findIndex((other) => other.toLowerCase() === each.toLowerCase());
  const mistakes = [
    ...teams.map(
      (each, index) =>
        firstIndexOf(each) < index &&
        describe(['teams', index], `there is already a team called "${teams[firstIndexOf(each)]}".`),
    ),
    ...rounds.map((each, index) => resultOrMistake(['rounds', index, 'scenario'], () => checkRound(each))),
  ].filter((mistake) => typeof mistake === 'string');
  if (mistakes.length > 0) throw invalidFile(...mistakes);
  return parsed.data;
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
