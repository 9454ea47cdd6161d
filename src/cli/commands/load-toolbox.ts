import { attach } from '../../cluster/cluster.ts';
import { loadFromEngine, missingOnNode } from '../../cluster/lifecycle/load-images.ts';
import { clusterFolder, readCluster } from '../../cluster/record.ts';
import { currentDrill } from '../../drill/store/current.ts';
import { locked } from '../../util/lock.ts';
import type { CommandContext } from '../context.ts';
import { progressFor } from '../output/spinner.ts';

/** Loads the toolbox image onto the node. The kubectl wrapper runs this before any command that names the image. */
export async function run(context: CommandContext): Promise<void> {
  const { directory } = context;
  const record = readCluster(directory);
  if (!record) return;
  const cluster = await attach(directory, record);
  const name = currentDrill(directory).ready.images.toolbox;
  const progress = progressFor(context);
  await locked(`${clusterFolder(directory)}/toolbox`, 'loading the toolbox', 3600, async () => {
    if ((await missingOnNode(cluster, [{ name }])).length > 0)
      await progress.step('Loading the toolbox', () =>
        loadFromEngine(cluster, { source: name, role: 'toolbox' }, progress),
      );
  });
}
