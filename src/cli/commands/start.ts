import { randomInt } from 'node:crypto';
import { currentDrill } from '../../drill/current.ts';
import { startDrill } from '../../drill/start.ts';
import { findScenario } from '../catalogue.ts';
import type { Context } from '../context.ts';
import { answer, prose } from '../print.ts';
import { venueFor } from '../venue.ts';
import { briefingText, statusOf } from '../views.ts';

export const run = (context: Context, id: string): Promise<void> => begin(context, id, true);

export async function begin(context: Context, id: string, sayHowToEnter: boolean): Promise<void> {
  const scenario = findScenario(id);
  const seed = context.options.seed ?? randomInt(1, 100_000);
  await startDrill(venueFor(context), scenario, { scenario: scenario.id, seed });
  const current = currentDrill(context.slot);
  const flag = context.slot.name === 'default' ? '' : ` --drill ${context.slot.name}`;
  const next = `The outage is confirmed. \`faultdrill shell${flag}\` opens a shell on it, with \`hint\` and \`verify\` at hand.`;
  answer(context, statusOf(current), () => briefingText(current) + (sayHowToEnter ? `\n${prose(next)}` : ''));
}
