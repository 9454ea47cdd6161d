import { currentDrill } from '../../drill/current.ts';
import { siteOf } from '../../drill/site.ts';
import { exit } from '../../kit/problem.ts';
import { inert } from '../../kit/text.ts';
import type { Context } from '../context.ts';
import { answer } from '../print.ts';
import { statusOf } from '../views.ts';

export async function run(context: Context): Promise<number> {
  const current = currentDrill(context.slot);
  const ping = siteOf(context.slot).then(({ api }) => api('/version', { seconds: 6 }));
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
    .map(([name, value]) => name.padEnd(12) + inert(String(value)));
  answer(context, status, () => lines.join('\n'));
  return status.cluster === 'up' ? exit.ok : exit.environment;
}
