import { dueHint, stages, takeHint } from '../../drill/verify/hint.ts';
import type { CommandContext } from '../context.ts';
import { paint, printResult, prose } from '../output/print.ts';
import { openDrill } from './shared/open-drill.ts';

const headings = ['No hint needed', 'Where to look', 'What the evidence means', 'Why it happens', 'The fix'];

export async function run(context: CommandContext): Promise<void> {
  const { drill, log } = await openDrill(context);
  const hint = takeHint(log, await dueHint(drill, log));
  const count = hint.stage > 0 ? `Hint ${hint.stage} of ${stages}: ` : '';
  printResult(context, hint, () => `${paint('bold', count + headings[hint.stage])}\n\n${prose(hint.text)}\n`);
}
