import { scenarioOf } from '../../catalogue/catalogue.ts';
import { resetDrill } from '../../drill/lifecycle/start.ts';
import { currentDrill, noDrill, openLog } from '../../drill/store/current.ts';
import { readTeamNamespace } from '../../environment/namespace/record.ts';
import type { CommandContext } from '../context.ts';
import { statusOf } from '../output/drill.ts';
import { printResult } from '../output/print.ts';
import { venueFor } from './shared/drill-options.ts';

export async function run(context: CommandContext): Promise<void> {
  const [started] = openLog(context.directory)?.read() ?? [];
  if (!started) throw noDrill(context.directory);
  const teamNamespace = readTeamNamespace(context.directory);
  await resetDrill(
    {
      ...venueFor(context, started.kubernetes),
      withToolbox: started.folder !== undefined,
      teamNamespace: teamNamespace && (async () => teamNamespace),
    },
    await scenarioOf(started, context.options),
  );
  const status = statusOf(currentDrill(context.directory));
  printResult(context, status, () => `The outage is back as it began${status.url ? `, at ${status.url}` : ''}.`);
}
