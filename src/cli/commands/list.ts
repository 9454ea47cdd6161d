import { readFileSync } from 'node:fs';
import { type Listing, listingFile, listingOf } from '../../catalogue/listing.ts';
import { exit } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { printResult, table } from '../output/print.ts';

export async function run(context: CommandContext): Promise<number> {
  const { scenarios: folders } = context.options;
  const hasUserScenarios = folders ?? process.env.FAULTDRILL_SCENARIOS;
  const catalogue = hasUserScenarios
    ? await (await import('../../catalogue/catalogue.ts')).openCatalogue(folders, [])
    : undefined;
  const [builtIn, own] = [JSON.parse(readFileSync(listingFile, 'utf8')) as Listing, listingOf(catalogue?.all ?? [])];
  const rows = [...builtIn.filter(({ id }) => !own.some((each) => each.id === id)), ...own];
  const cells = rows.map(({ id, title, level, minutes }) => [id, level, String(minutes), title]);
  printResult(context, rows, () => table([['ID', 'LEVEL', 'MIN', 'TITLE'], ...cells]));
  return catalogue?.refused.length ? exit.usage : exit.ok;
}
