import { loadFromEngine, missingOnNode } from '../../cluster/images/load.ts';
import { clusterFolder } from '../../cluster/record.ts';
import { currentDrill } from '../../drill/store/current.ts';
import { siteOf } from '../../environment/open.ts';
import { locked } from '../../util/lock.ts';
import type { CommandContext } from '../context.ts';
import { progressFor } from '../output/progress.ts';

/** A drill's kubectl runs this before a command that names the toolbox image. */
export async function run(context: CommandContext): Promise<void> {
  const { directory } = context;
  const { cluster } = await siteOf(directory);
  if (!cluster) return;
  const name = currentDrill(directory).ready.images.toolbox;
  const progress = progressFor(context);
  await locked(`${clusterFolder(directory)}/toolbox`, 'loading the toolbox', 3600, async () => {
    if ((await missingOnNode(cluster, [{ name }])).length > 0)
      await progress.step('Loading the toolbox', () =>
        loadFromEngine(cluster, { source: name, role: 'toolbox' }, progress),
      );
  });
}
