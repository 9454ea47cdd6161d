import { dueHint, stages, takeHint } from '../../drill/hint.ts';
import type { Context } from '../context.ts';
import { openDrill } from '../drill.ts';
import { answer, paint, prose } from '../print.ts';

const headings = ['No hint needed', 'Where to look', 'What the evidence means', 'Why it happens', 'The fix'];

export async function run(context: Context): Promise<void> {
  const { stage, log } = await openDrill(context);
  const hint = takeHint(log, await dueHint(stage, log));
  const count = hint.stage > 0 ? `Hint ${hint.stage} of ${stages}: ` : '';
  answer(context, hint, () => `${paint('bold', count + headings[hint.stage])}\n\n${prose(hint.text)}\n`);
}
