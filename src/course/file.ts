import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { levels } from '../api/tracks.ts';
import {
  displayName,
  formatVersion,
  list,
  mapping,
  oneOf,
  optional,
  optionalList,
  readUserFile,
  wholeNumber,
  word,
} from '../util/user-file.ts';

export const defaultPassMark = 70;
const mostSteps = 500;
const faultCount = wholeNumber(1, 6);

/** `mystery`, `mystery: 3` and `mystery: {faults: 3}` all mean the scenario of that id. A bare word is a scenario's id. */
function inFull(value: unknown): unknown {
  if (typeof value === 'string') return { scenario: value };
  const key = Object.keys(value ?? {}).find((each) => each.toLowerCase() === 'mystery');
  if (key === undefined || Object.keys(value as object).some((each) => each.toLowerCase() === 'scenario')) return value;
  const { [key]: faults, ...rest } = value as Record<string, unknown>;
  const isPlain = typeof faults === 'string' && /^(true|yes|)$/i.test(faults);
  return { scenario: 'mystery', ...(typeof faults === 'object' ? faults : !isPlain && { faults }), ...rest };
}

const step = z.preprocess(
  inFull,
  mapping(
    {
      scenario: word.optional(),
      topic: word.optional(),
      level: oneOf(levels).optional(),
      faults: faultCount.optional(),
      pool: word.optional(),
    },
    'must be a scenario, a topic or a mystery.',
  )
    .refine(
      ({ scenario, topic }) => !scenario !== !topic,
      'must have one of scenario, topic and mystery. Begin each step with a hyphen.',
    )
    .refine(({ scenario, level }) => !(scenario && level), {
      path: ['level'],
      error: 'belongs to a topic, and a scenario has its own.',
    })
    .refine(
      ({ topic, faults, pool }) => !(topic && (faults || pool)),
      'has a topic, and only a mystery takes faults or a pool.',
    ),
);

const passMark = z.preprocess(
  (value) => (typeof value === 'string' ? value.replace(/\s*%\s*$/, '') : value),
  wholeNumber(0, 100),
);

const schema = mapping(
  {
    format: formatVersion,
    name: displayName(100),
    passMark: optional(passMark),
    scenarios: optionalList(z.string().trim(), 50),
    steps: list(step, mostSteps),
  },
  'must have a name and steps.',
);

export type Step = z.output<typeof step>;

export function readCourseFile(file: string) {
  const read = readUserFile(file, {
    schema,
    noun: 'course',
    needs: 'must have a name and steps.',
    next: 'Nothing was started. `faultdrill course init` writes a valid example.',
  });
  return { ...read, folders: read.value.scenarios.map((folder) => resolve(dirname(file), folder)) };
}
