import { currentDrill } from '../../drill/current.ts';
import type { Context } from '../context.ts';
import { answer } from '../print.ts';
import { briefingText } from '../views.ts';

export async function run(context: Context): Promise<void> {
  const current = currentDrill(context.slot);
  answer(context, { title: current.started.title, text: current.ready.briefing }, () => briefingText(current));
}
