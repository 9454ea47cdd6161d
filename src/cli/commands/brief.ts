import { currentDrill } from '../../drill/store/current.ts';
import type { CommandContext } from '../context.ts';
import { briefingText, briefingWithPoints } from '../output/drill.ts';
import { printResult } from '../output/print.ts';

export async function run(context: CommandContext): Promise<void> {
  const current = currentDrill(context.directory);
  printResult(context, { title: current.started.title, text: briefingWithPoints(current.ready) }, () =>
    briefingText(current),
  );
}
