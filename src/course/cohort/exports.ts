// Reads the files that `progress -o FILE.json` wrote.
import { readFileSync, statSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { z } from 'zod';
import { type Listing, listingFile } from '../../catalogue/listing.ts';
import { exit, messageOf, Problem } from '../../util/problem.ts';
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

/** A file that names no learner gets its own name. It throws with every file that cannot be read. */
export function readExports(files: string[]): Export[] {
  // Exports of the first release have no topics.
  const builtIn = new Map(
    (JSON.parse(readFileSync(listingFile, 'utf8')) as Listing).map(({ id, topics }) => [id, topics]),
  );
  const mistakes: string[] = [];
  const exports = files.flatMap((file) => {
    try {
      const { learner = basename(file, extname(file)), drills, ...rest } = readExport(file);
      const topicsOf = ({ scenario, topics }: Parsed['drills'][number]) =>
        topics?.length ? topics : (builtIn.get(scenario) ?? ['other']);
      return { ...rest, learner, drills: drills.map((drill) => ({ ...drill, topics: topicsOf(drill) })) };
    } catch (error) {
      if (error instanceof Problem) throw error;
      mistakes.push(`${file}: ${messageOf(error)}`);
      return [];
    }
  });
  if (mistakes.length === 0) return exports;
  throw new Problem(
    mistakes.join('\n'),
    'Each learner writes their file with `faultdrill progress --learner NAME -o FILE.json`.',
    exit.usage,
  );
}

function readExport(file: string): Parsed {
  const found = statSync(file, { throwIfNoEntry: false });
  if (!found?.isFile()) throw new Error(found ? 'this is a folder. Name the files in it.' : 'there is no such file.');
  if (found.size > largestExport) throw new Error(`it is larger than ${largestExport / 2 ** 20} MiB.`);
  let value: { format?: unknown } | null;
  try {
    value = JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch {
    throw new Error('it is not JSON in UTF-8, or it was cut short.');
  }
  refuseNewer(file, Number(value?.format) || 0, 1);
  const { data, error } = schema.safeParse(value);
  const field = z.core.toDotPath(error?.issues[0]?.path ?? []);
  if (!data)
    throw new Error(
      `it is not an export of \`progress\`, because ${field ? `its field "${field}"` : 'its top level'} is missing or wrong.`,
    );
  return data;
}
