import { stopDrill } from '../../drill/lifecycle/stop.ts';
import type { CommandContext } from '../context.ts';
import { printResult, prose } from '../output/print.ts';

export async function run(context: CommandContext): Promise<void> {
  await stopDrill(context.directory);
  printResult(context, { stopped: true }, () =>
    prose('The drill has ended. Its cluster is kept for the next one; `faultdrill down` removes it.'),
  );
}
