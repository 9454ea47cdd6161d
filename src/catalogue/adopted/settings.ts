// NAME/faultdrill.yaml, which `adopt` writes and the user may edit.
import { z } from 'zod';
import { type CheckSetting, checkList } from '../../traffic/schema.ts';
import {
  formatVersion,
  mapping,
  oneOf,
  optional,
  optionalList,
  readUserFile,
  type UserFile,
  wholeNumber,
  word,
} from '../../util/user-file.ts';

export const settingsName = 'faultdrill.yaml';

/** It begins each scenario's id, and may become the name of a namespace and of a Helm release. */
export const namePattern = /^[a-z]([a-z0-9-]{0,28}[a-z0-9])?$/;
export const nameRule = 'up to 30 lower-case letters, digits and hyphens, with a letter first and no hyphen last';

const objectPath = z
  .string()
  .trim()
  .toLowerCase()
  .transform((text) => text.split(/[\s/]+/))
  .refine(({ length }) => length === 2 || length === 3, 'must be KIND/NAME or NAMESPACE/KIND/NAME.');

const file = z.string().trim().min(1, 'must be the path of a file.');

const schema = mapping(
  {
    format: formatVersion,
    name: word.regex(namePattern, `must be ${nameRule}.`),
    startSeconds: optional(wholeNumber(1, 1800)),
    secrets: optional(oneOf(['made-up', 'real'])),
    checks: checkList,
    leaveOut: optionalList(objectPath, 5000),
    add: optionalList(file, 500),
    images: optionalList(file, 500),
  },
  'must have a name and checks.',
);

export type Settings = z.output<typeof schema>;

/** Applies `change` to each text that a check sends. */
export const mapChecks = (checks: CheckSetting[], change: (text: string) => string): CheckSetting[] =>
  checks.map((check) => ({
    ...check,
    ...(check.path && { path: change(check.path) }),
    ...(check.send && { send: change(check.send) }),
    ...(check.headers && {
      headers: Object.fromEntries(
        Object.entries(check.headers).map(([name, value]) => [name, typeof value === 'string' ? change(value) : value]),
      ),
    }),
  }));

export const readSettings = (path: string): UserFile<Settings> =>
  readUserFile(path, {
    schema,
    noun: 'app',
    needs: 'must have a name and checks.',
    next: 'Correct the file, and run the command again. If you delete it, `faultdrill adopt` writes a new one.',
  });
