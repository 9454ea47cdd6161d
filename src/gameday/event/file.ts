import { readFileSync, statSync } from 'node:fs';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { defaultHintCosts } from '../../debrief/score.ts';
import { exit, messageOf, Problem } from '../../util/problem.ts';

export const fileLimits = { bytes: 256 * 1024, teams: 100, rounds: 50, name: 60, minutes: 1440 };

const plain = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, '');

/** Keys may be spelt in any letter case, with or without hyphens, but each only once. */
function mapping<Shape extends z.ZodRawShape>(shape: Shape, error: string) {
  const known = Object.keys(shape);
  const respell = (value: unknown) => {
    if (value?.constructor !== Object) return value;
    const spelt = (key: string) =>
      known.find((each) => plain(each) === plain(key) && !Object.hasOwn(value, each)) ?? key;
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [spelt(key), each]));
  };
  const explain = (issue: { code: string; keys?: string[] }) =>
    issue.code === 'unrecognized_keys'
      ? `"${issue.keys?.[0]}" is not known here, or is there twice. The keys are ${known.join(', ')}.`
      : error;
  return z.preprocess(respell, z.strictObject(shape, { error: explain }));
}

const whole = (min: number, max: number) =>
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

/** "20", "20 min", "1.5h" or "1h30m". "1:30" is refused: it could be either unit. */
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
  z.array(item).min(1, 'must not be empty.').max(most, `must hold at most ${most}.`);

const round = mapping(
  {
    scenario: z.string().trim(),
    minutes,
    seed: whole(0, 2 ** 32 - 1).optional(),
    faults: whole(1, 6).optional(),
    pool: z.string().trim().optional(),
    hintCosts: z.array(whole(0, 100)).length(4, 'must hold four numbers, one for each hint.').default(defaultHintCosts),
  },
  'must have a scenario and minutes.',
);

const team = z.preprocess((value) => (value as { name?: unknown } | null)?.name ?? value, name);

const shape = mapping(
  { name, teams: list(team, fileLimits.teams), rounds: list(round, fileLimits.rounds) },
  'must have a name, teams and rounds.',
);

export type EventFile = z.output<typeof shape>;
export type Round = EventFile['rounds'][number];

/** Reads an event file, and reports every mistake in it with its line. `vet` throws if a round cannot be played. */
export function readEventFile(file: string, vet: (round: Round) => void): EventFile {
  const refuse = (...mistakes: string[]) =>
    new Problem(
      mistakes.join('\n'),
      'Nothing was created. `faultdrill gameday init` writes a file that works.',
      exit.usage,
    );
  const found = statSync(file, { throwIfNoEntry: false });
  if (!found?.isFile()) throw refuse(`There is no file ${file}.`);
  if (found.size > fileLimits.bytes) throw refuse(`${file} is larger than ${fileLimits.bytes / 1024} KiB.`);

  // Under the failsafe schema every value is text, so a team may be called 007 or No.
  const lineCounter = new LineCounter();
  // Text that was pasted from a chat or a page has no-break spaces, and fences around it.
  const text = new TextDecoder()
    .decode(readFileSync(file))
    .replace(/\r\n?/g, '\n')
    .replaceAll('\u00a0', ' ')
    .replace(/^```.*/gm, '');
  const documents = parseAllDocuments(text, {
    schema: 'failsafe',
    merge: true,
    lineCounter,
  });
  const at = (offset = 0) => `${file}:${lineCounter.linePos(offset).line || 1}:`;
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error)
    throw refuse(
      `${at(error.pos[0])} not YAML. ${error.message.split(' at line')[0]}.${error.code === 'MULTILINE_IMPLICIT_KEY' ? ' A title needs a # before it.' : ''}`,
    );
  const [document, second] = documents.filter(({ contents }) => contents && !isScalar(contents));
  if (!document) throw refuse(`${at()} it must have a name, teams and rounds.`);
  if (second) throw refuse(`${at(second.contents?.range[0])} a second event begins here, and a file holds one.`);

  const say = (path: PropertyKey[], message: string) =>
    `${at(offsetOf(document, path))} ${z.core.toDotPath(path) || 'the file'}: ${message}`;
  const attempt = <T>(path: PropertyKey[], work: () => T): T | string => {
    try {
      return work();
    } catch (thrown) {
      return say(path, messageOf(thrown));
    }
  };
  const wrongType = ({ input, expected }: { input?: unknown; expected?: string }) =>
    input === undefined ? 'is missing.' : `must be ${expected === 'array' ? 'a list' : 'a single value'}.`;
  const parsed = attempt([], () => shape.safeParse(document.toJS(), { error: wrongType }));
  if (typeof parsed === 'string') throw refuse(parsed);
  if (!parsed.success)
    throw refuse(
      ...parsed.error.issues.map((issue) =>
        say([...issue.path, ...('keys' in issue ? issue.keys.slice(0, 1) : [])], issue.message),
      ),
    );

  const { teams, rounds } = parsed.data;
  const twinOf = (each: string) => teams.findIndex((other) => other.toLowerCase() === each.toLowerCase());
  const mistakes = [
    ...teams.map(
      (each, index) =>
        twinOf(each) < index && say(['teams', index], `there is already a team called "${teams[twinOf(each)]}".`),
    ),
    ...rounds.map((each, index) => attempt(['rounds', index, 'scenario'], () => vet(each))),
  ].filter((mistake) => typeof mistake === 'string');
  if (mistakes.length > 0) throw refuse(...mistakes);
  return parsed.data;
}

/** Where the path leads, or as far along it as the document goes. */
function offsetOf(document: Document, path: PropertyKey[]): number | undefined {
  let [node, mark]: unknown[] = [document.contents, document.contents];
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => plain(String(key)) === plain(String(step))) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    mark = pair?.key ?? node ?? mark;
  }
  return isNode(mark) ? mark.range?.[0] : undefined;
}
