import { scenarios } from '../../../scenarios/index.ts';
import type { Context } from '../context.ts';
import { answer, table } from '../print.ts';

export async function run(context: Context): Promise<void> {
  const rows = scenarios.map(({ id, title, level, minutes, topics }) => ({ id, title, level, minutes, topics }));
  const cells = rows.map(({ id, title, level, minutes }) => [id, level, String(minutes), title]);
  answer(context, rows, () => table([['ID', 'LEVEL', 'MIN', 'TITLE'], ...cells]));
}
