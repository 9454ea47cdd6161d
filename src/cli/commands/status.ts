import { currentDrill } from '../../drill/store/current.ts';
import { openEnvironment } from '../../environment/open.ts';
import { exit } from '../../util/problem.ts';
import { escapeControls } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';
import { statusOf } from '../output/drill.ts';
import { printResult } from '../output/print.ts';

export async function run(context: CommandContext): Promise<number> {
  const current = currentDrill(context.directory);
  const ping = openEnvironment(context.directory).then((environment) => environment?.api('/version', { seconds: 6 }));
  const status = {
    ...statusOf(current),
    cluster: await ping.then(
      () => 'up',
      () => 'down',
    ),
  };
  const rows = Object.entries({
    Drill: status.title,
    Seed: status.seed,
    Pool: status.pool,
    Hints: status.hintsUsed,
    Kubernetes: status.kubernetes,
    Namespace: status.namespace,
    Address: status.url,
    Repository: status.workspace,
    Kubeconfig: status.kubeconfig,
    Toolbox: `${status.toolboxImage} (for kubectl debug)`,
    Cluster: status.cluster === 'up' ? 'up' : 'does not answer. `faultdrill reset` replaces it.',
  });
  const lines = rows
    .filter(([, value]) => value !== null)
    .map(([name, value]) => name.padEnd(12) + escapeControls(String(value)));
  printResult(context, status, () => lines.join('\n'));
  return status.cluster === 'up' ? exit.ok : exit.environment;
}
