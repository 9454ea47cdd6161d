import { randomInt } from 'node:crypto';
import { currentDrill } from '../../drill/current.ts';
import { startDrill } from '../../drill/start.ts';
import { type Catalogue, openCatalogue } from '../catalogue.ts';
import type { Context } from '../context.ts';
import { answer, prose } from '../print.ts';
import { venueFor } from '../venue.ts';
import { briefingText, statusOf } from '../views.ts';

export async function run(context: Context, id: string): Promise<void> {
  await begin(context, await openCatalogue(context.options), id, true);
}

export async function begin(context: Context, catalogue: Catalogue, id: string, sayHowToEnter: boolean): Promise<void> {
  const { seed = randomInt(1, 100_000), faults } = context.options;
  const { scenario, choice } = catalogue.choose(id, seed, faults, Boolean(context.options.context));
  await startDrill({ ...venueFor(context), withToolbox: choice.folder !== undefined }, scenario, choice);
  const current = currentDrill(context.slot);
  const flag = context.slot.name === 'default' ? '' : ` --drill ${context.slot.name}`;
  const next = `The outage is confirmed. \`faultdrill shell${flag}\` opens a shell on it, with \`hint\` and \`verify\` at hand.`;
  answer(context, statusOf(current), () => briefingText(current) + (sayHowToEnter ? `\n${prose(next)}` : ''));
}
