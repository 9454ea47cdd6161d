import { currentDrill } from '../../drill/store/current.ts';
import { openEnvironment } from '../../environment/open.ts';
import { exit } from '../../util/problem.ts';
import { succeeds } from '../../util/succeeds.ts';
import type { CommandContext } from '../context.ts';
import { statusOf, statusText } from '../output/drill.ts';
import { printResult } from '../output/print.ts';

export async function run(context: CommandContext): Promise<number> {
  const current = currentDrill(context.directory);
  const status = statusOf(current);
  // Where the outage is in the API server, the drill is in order for as long as its node runs.
  const asksNode = current.ready.answers.some(({ stopsApiServer }) => stopsApiServer);
  const ask = async () => {
    const environment = await openEnvironment(context.directory);
    await (asksNode ? environment?.node?.('true') : environment?.api('/version', { seconds: 6 }));
  };
  const isUp = await succeeds(ask());
  printResult(context, { ...status, cluster: isUp ? 'up' : 'down' }, () => statusText(status, isUp));
  return isUp ? exit.ok : exit.environment;
}
