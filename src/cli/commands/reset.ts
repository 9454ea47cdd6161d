import { reselect } from '../../catalogue/catalogue.ts';
import { resetDrill } from '../../drill/lifecycle/reset.ts';
import { currentDrill, noDrill, openLog } from '../../drill/store/current.ts';
import { readTeamNamespace } from '../../environment/namespace/record.ts';
import type { CommandContext } from '../context.ts';
import { statusOf } from '../output/drill.ts';
import { printResult } from '../output/print.ts';
import { drillOptionsFor } from './shared/drill-options.ts';

export async function run(context: CommandContext): Promise<void> {
  const { directory } = context;
  const [started] = openLog(directory)?.read() ?? [];
  if (!started) throw noDrill(directory);
  const team = readTeamNamespace(directory);
  const options = await drillOptionsFor(context, { kubernetes: started.kubernetes, team: team && (async () => team) });
  await resetDrill(options, await reselect(started, context.options.scenarios));
  const status = statusOf(currentDrill(directory));
  printResult(
    context,
    status,
    () => `The drill is back at the start of its outage.${status.url ? ` The app is at ${status.url}.` : ''}`,
  );
}
