import { readFileSync } from 'node:fs';
import type { Listing } from '../../catalogue/catalogue.ts';
import { exit } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { printResult, table } from '../output/print.ts';

export async function run(context: CommandContext): Promise<number> {
  const hasOwn = context.options.scenarios ?? process.env.FAULTDRILL_SCENARIOS;
  const catalogue = hasOwn
    ? await (await import('../../catalogue/catalogue.ts')).openCatalogue(context.options)
    : undefined;
  // The build writes the built-in ones down, since loading them all would take longer than the rest of the command.
  const rows: Listing =
    catalogue?.listing ?? JSON.parse(readFileSync(new URL('../listing.json', import.meta.url), 'utf8'));
  const cells = rows.map(({ id, title, level, minutes }) => [id, level, String(minutes), title]);
  printResult(context, rows, () => table([['ID', 'LEVEL', 'MIN', 'TITLE'], ...cells]));
  return catalogue?.refused.length ? exit.usage : exit.ok;
}
