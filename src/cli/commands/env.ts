import { mendKubeconfig } from '../../drill/shell/kubeconfig.ts';
import { binOf, drillVariables, playerEnv } from '../../drill/shell/wrappers.ts';
import { currentDrill } from '../../drill/store/current.ts';
import { quote } from '../../util/quote.ts';
import type { CommandContext } from '../context.ts';
import { printResult } from '../output/print.ts';

export async function run(context: CommandContext): Promise<void> {
  const { directory } = context;
  await mendKubeconfig(currentDrill(directory));
  const exports = Object.entries(drillVariables(directory)).map(([name, value]) => `export ${name}=${quote(value)}`);
  printResult(context, playerEnv(directory), () =>
    [...exports, `export PATH=${quote(binOf(directory))}:"$PATH"`].join('\n'),
  );
}
