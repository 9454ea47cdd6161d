import { exit } from '../../kit/problem.ts';
import { openCatalogue } from '../catalogue.ts';
import type { Context } from '../context.ts';
import { answer, table } from '../print.ts';

export async function run(context: Context): Promise<number> {
  const catalogue = await openCatalogue(context.options);
  const rows = catalogue.all.map(({ id, title, level, minutes, topics }) => ({ id, title, level, minutes, topics }));
  const cells = rows.map(({ id, title, level, minutes }) => [id, level, String(minutes), title]);
  answer(context, rows, () => table([['ID', 'LEVEL', 'MIN', 'TITLE'], ...cells]));
  return catalogue.refused.length > 0 ? exit.usage : exit.ok;
}
