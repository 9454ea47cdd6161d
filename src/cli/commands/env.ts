import { currentDrill } from '../../drill/current.ts';
import { binOf, drillVariables, playerEnv } from '../../drill/wrappers.ts';
import { quote } from '../../kit/quote.ts';
import type { Context } from '../context.ts';
import { answer } from '../print.ts';

export async function run(context: Context): Promise<void> {
  const { slot } = context;
  currentDrill(slot);
  const exports = Object.entries(drillVariables(slot)).map(([name, value]) => `export ${name}=${quote(value)}`);
  answer(context, playerEnv(slot), () => [...exports, `export PATH=${quote(binOf(slot))}:"$PATH"`].join('\n'));
}
