import { randomInt } from 'node:crypto';
import { type Catalogue, openCatalogue } from '../../catalogue/catalogue.ts';
import { startDrill } from '../../drill/lifecycle/start.ts';
import { currentDrill } from '../../drill/store/current.ts';
import type { CommandContext } from '../context.ts';
import { briefingText, statusOf } from '../output/drill.ts';
import { printResult, prose } from '../output/print.ts';
import { venueFor } from './shared/drill-options.ts';

export async function run(context: CommandContext, id: string): Promise<void> {
  await begin(context, await openCatalogue(context.options), id, true);
}

export async function begin(
  context: CommandContext,
  catalogue: Catalogue,
  id: string,
  sayHowToEnter: boolean,
): Promise<void> {
  const { seed = randomInt(1, 100_000), faults } = context.options;
  const { scenario, choice } = catalogue.choose(id, seed, faults, Boolean(context.options.context));
  await startDrill({ ...venueFor(context), withToolbox: choice.folder !== undefined }, scenario, choice);
  const current = currentDrill(context.directory);
  const flag = context.directory.name === 'default' ? '' : ` --drill ${context.directory.name}`;
  const next = `The outage is confirmed. \`faultdrill shell${flag}\` opens a shell on it, with \`hint\` and \`verify\` at hand.`;
  printResult(context, statusOf(current), () => briefingText(current) + (sayHowToEnter ? `\n${prose(next)}` : ''));
}
