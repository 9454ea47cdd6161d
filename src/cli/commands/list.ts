import { readFileSync } from 'node:fs';
import { exit } from '../../kit/problem.ts';
import type { Listing } from '../catalogue.ts';
import type { Context } from '../context.ts';
import { answer, table } from '../print.ts';

export async function run(context: Context): Promise<number> {
  const hasOwn = context.options.scenarios ?? process.env.FAULTDRILL_SCENARIOS;
  const catalogue = hasOwn ? await (await import('../catalogue.ts')).openCatalogue(context.options) : undefined;
  // The build writes the built-in ones down, since loading them all would take longer than the rest of the command.
  const rows: Listing =
    catalogue?.listing ?? JSON.parse(readFileSync(new URL('../listing.json', import.meta.url), 'utf8'));
  const cells = rows.map(({ id, title, level, minutes }) => [id, level, String(minutes), title]);
  answer(context, rows, () => table([['ID', 'LEVEL', 'MIN', 'TITLE'], ...cells]));
  return catalogue?.refused.length ? exit.usage : exit.ok;
}
