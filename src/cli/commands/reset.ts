import { readTenancy } from '../../cluster/shared/record.ts';
import { currentDrill, noDrill, unendedLog } from '../../drill/current.ts';
import { resetDrill } from '../../drill/start.ts';
import { scenarioOf } from '../catalogue.ts';
import type { Context } from '../context.ts';
import { answer } from '../print.ts';
import { venueFor } from '../venue.ts';
import { statusOf } from '../views.ts';

export async function run(context: Context): Promise<void> {
  const [started] = unendedLog(context.slot)?.read() ?? [];
  if (!started) throw noDrill(context.slot);
  const tenancy = readTenancy(context.slot);
  await resetDrill(
    {
      ...venueFor(context, started.kubernetes),
      withToolbox: started.folder !== undefined,
      tenancy: tenancy && (async () => tenancy),
    },
    await scenarioOf(started, context.options),
  );
  const status = statusOf(currentDrill(context.slot));
  answer(context, status, () => `The outage is back as it began${status.url ? `, at ${status.url}` : ''}.`);
}
