import { currentDrill } from '../../drill/store/current.ts';
import { openEnvironment } from '../../environment/open.ts';
import { exit } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { statusOf, statusText } from '../output/drill.ts';
import { printResult } from '../output/print.ts';

export async function run(context: CommandContext): Promise<number> {
  const current = currentDrill(context.directory);
  const status = statusOf(current);
  // Where the outage is in the API server, the drill is in order for as long as its node runs.
  const asksNode = current.ready.answers.some(({ stopsApiServer }) => stopsApiServer);
  const isUp = await openEnvironment(context.directory)
    .then((environment) => (asksNode ? environment?.node?.('true') : environment?.api('/version', { seconds: 6 })))
    .then(
      () => true,
      () => false,
    );
  printResult(context, { ...status, cluster: isUp ? 'up' : 'down' }, () => statusText(status, isUp));
  return isUp ? exit.ok : exit.environment;
}
