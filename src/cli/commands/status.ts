import { currentDrill } from '../../drill/store/current.ts';
import { openEnvironment } from '../../environment/open.ts';
import { exit } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { statusOf, statusText } from '../output/drill.ts';
import { printResult } from '../output/print.ts';

export async function run(context: CommandContext): Promise<number> {
  const status = statusOf(currentDrill(context.directory));
  const isUp = await openEnvironment(context.directory)
    .then((environment) => environment?.api('/version', { seconds: 6 }))
    .then(
      () => true,
      () => false,
    );
  printResult(context, { ...status, cluster: isUp ? 'up' : 'down' }, () => statusText(status, isUp));
  return isUp ? exit.ok : exit.environment;
}
