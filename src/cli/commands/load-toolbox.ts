import { loadFromEngine, missingOnNode } from '../../cluster/load.ts';
import { locked } from '../../cluster/lock.ts';
import { clusterFolder } from '../../cluster/record.ts';
import { currentDrill } from '../../drill/current.ts';
import { siteOf } from '../../drill/site.ts';
import type { Context } from '../context.ts';
import { progressFor } from '../progress.ts';

/** A drill's kubectl runs this before a command that names the toolbox image. */
export async function run(context: Context): Promise<void> {
  const { slot } = context;
  const { cluster } = await siteOf(slot);
  if (!cluster) return;
  const name = currentDrill(slot).ready.images.toolbox;
  const progress = progressFor(context);
  await locked(`${clusterFolder(slot)}/toolbox`, 'loading the toolbox', 3600, async () => {
    if ((await missingOnNode(cluster, [{ name }])).length > 0)
      await progress.step('Loading the toolbox', () =>
        loadFromEngine(cluster, { source: name, role: 'toolbox' }, progress),
      );
  });
}
