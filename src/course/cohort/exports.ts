// Reads the files that `progress -o FILE.json` wrote.

import { fstatSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, extname, relative } from 'node:path';
import { z } from 'zod';
import { withTopics } from '../../drill/store/upgrade.ts';
import { groupBy } from '../../util/group.ts';
import { messageOf, Problem, UsageProblem } from '../../util/problem.ts';
import { refuseNewer } from '../../util/stored.ts';

const largestExport = 64 * 2 ** 20;

const schema = z.object({
  format: z.literal(1),
  learner: z.string().trim().min(1).optional(),
  tracks: z.array(
    z.object({ title: z.string(), passMark: z.number().optional(), solved: z.number(), steps: z.array(z.unknown()) }),
  ),
  drills: z.array(
    z.object({
      id: z.string(),
      scenario: z.string(),
      startedAt: z.string(),
      score: z.number().min(0).max(100).nullable(),
      topics: z.array(z.string()).optional(),
      afterAnswer: z.string().nullish(),
    }),
  ),
  exams: z
    .array(z.object({ startedAt: z.string(), passed: z.boolean(), solved: z.number(), count: z.number() }))
    .default([]),
});

type Parsed = z.output<typeof schema>;
export type ExportedDrill = Parsed['drills'][number] & { topics: string[] };
export type Export = Omit<Parsed, 'drills'> & { learner: string; drills: ExportedDrill[] };

/** It throws with every file that cannot be read. A pattern such as `*.json` may also match a cohort, which is left out. */
export function readExports(files: string[]): Export[] {
  const mistakes: string[] = [];
  const exports = files.flatMap((file) => {
    try {
      const found = readExport(file);
      if (!found) return [];
      const drills = found.drills
        .map(withTopics)
        .map((drill) => (drill.topics[0] ? drill : { ...drill, topics: ['other'] }));
      return { ...found, file: realpathSync(file), drills };
    } catch (error) {
      if (error instanceof Problem) throw error;
      mistakes.push(`${file}: ${messageOf(error)}`);
      return [];
    }
  });
  if (exports.length + mistakes.length === 0)
    mistakes.push(`${files.join(', ')}: this is a cohort, and not an export.`);
  if (mistakes.length === 0) return withNames(exports);
  throw new UsageProblem(
    mistakes.join('\n'),
    'Each learner writes their file with `faultdrill progress --learner NAME -o FILE.json`.',
  );
}

/**
 * A file that names no learner gets its own name. Two such files may be those of two people, so if their names are alike,
 * each gets its path.
 */
function withNames(exports: (Omit<Export, 'learner'> & { learner?: string; file: string })[]): Export[] {
  const nameless = new Set(exports.flatMap(({ learner, file }) => (learner === undefined ? file : [])));
  const shortName = (file: string) => basename(file, extname(file));
  const alike = groupBy([...nameless], (file) => shortName(file).normalize().toLowerCase());
  const nameOf = (file: string) =>
    alike.get(shortName(file).normalize().toLowerCase())?.length === 1 ? shortName(file) : relative('.', file);
  return exports.map(({ file, ...rest }) => ({ ...rest, learner: rest.learner ?? nameOf(file) }));
}

function readExport(file: string): Parsed | undefined {
  const found = statSync(file, { throwIfNoEntry: false });
  if (!found?.isFile()) throw new Error(found ? 'this is a folder. Name the files in it.' : 'there is no such file.');
  // With `> cohort.json`, the shell has emptied the file already.
  const output = fstatSync(1);
  if (found.size === 0 && found.ino === output.ino && found.dev === output.dev) return undefined;
  if (found.size > largestExport) throw new Error(`it is larger than ${largestExport / 2 ** 20} MiB.`);
  let value: { format?: unknown; learners?: unknown } | null;
  try {
    value = JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch {
    throw new Error('it is not JSON in UTF-8, or it was cut short.');
  }
  refuseNewer(file, Number(value?.format) || 0, 1);
  if (Array.isArray(value?.learners)) return undefined;
  const { data, error } = schema.safeParse(value);
  const field = z.core.toDotPath(error?.issues[0]?.path ?? []);
  if (!data)
    throw new Error(
      `it is not an export of \`progress\`, because ${field ? `its field "${field}"` : 'its top level'} is missing or wrong.`,
    );
  return data;
}
