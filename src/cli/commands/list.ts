import { listingOf, readListing } from '../../api/listing.ts';
import { matching } from '../../catalogue/filter.ts';
import { tracksOf } from '../../catalogue/tracks.ts';
import { exit } from '../../util/problem.ts';
import type { CommandContext, Options } from '../context.ts';
import { listText, type Section } from '../output/list.ts';
import { printResult } from '../output/print.ts';

interface Listed {
  sections: Section[];
  refused: number;
}

export async function run(context: CommandContext): Promise<number> {
  const { options } = context;
  const { sections, refused } = await (options.course === undefined
    ? ofTracks(options)
    : ofCourse(options.course, options));
  const rows = matching(
    sections.flatMap((section) => section.rows),
    options,
  );
  const shown = sections.map((section) => ({ ...section, rows: section.rows.filter((row) => rows.includes(row)) }));
  printResult(
    context,
    rows.map(({ track: _track, ...row }) => row),
    () => listText(shown),
  );
  return refused > 0 ? exit.usage : exit.ok;
}

async function ofTracks({ scenarios: folders }: Options): Promise<Listed> {
  const hasUserScenarios = folders ?? process.env.FAULTDRILL_SCENARIOS;
  const catalogue = hasUserScenarios
    ? await (await import('../../catalogue/catalogue.ts')).openCatalogue(folders, [])
    : undefined;
  const own = listingOf(catalogue?.all ?? []);
  const builtIn = readListing().filter(({ id }) => !own.some((each) => each.id === id));
  const rows = new Map([...builtIn, ...own].map((row) => [row.id, row]));
  const sections = tracksOf(builtIn, own).map(({ id, title, steps }) => ({
    title: `${title} (--course ${id})`,
    rows: steps.flatMap((step) => rows.get(step) ?? []),
  }));
  return { sections, refused: catalogue?.refused.length ?? 0 };
}

async function ofCourse(given: string, { scenarios }: Options): Promise<Listed> {
  const { course, catalogue } = await (await import('../../course/course.ts')).openCourse(given, scenarios);
  const rows = course.steps.flatMap(({ id, title, minutes, topic, level, candidates }) =>
    listingOf(candidates.slice(0, 1)).map((row) => ({
      ...row,
      ...{ id, title, minutes },
      ...(topic && { topics: [topic], level: level ?? ('any' as const), domains: {} }),
    })),
  );
  return {
    sections: [{ title: `${course.name}, with a pass mark of ${course.passMark}`, rows }],
    refused: catalogue.refused.length,
  };
}
