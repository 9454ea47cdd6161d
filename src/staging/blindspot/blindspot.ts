import type { Home } from '../../cluster/home.ts';
import type { Progress } from '../../util/progress.ts';
import type { ClusterConnection } from '../connection.ts';
import type { BlindspotOptions, Experiment } from './experiment.ts';
import { writeEntry, writeGateKubeconfig } from './journal.ts';
import { observeMatrix } from './matrix.ts';
import { Observer } from './observer.ts';
import { restore } from './restore.ts';
import { type BlindspotResult, wereAllNoticed } from './result.ts';
import { observeWrongPort } from './wrong-port.ts';

/**
 * Observes the Service while it is healthy and while it is broken. Even after an error, it restores the Service and
 * deletes the objects that it created.
 */
export async function blindspot(
  cluster: ClusterConnection,
  home: Home,
  experiment: Experiment,
  options: BlindspotOptions,
  progress: Progress,
): Promise<BlindspotResult> {
  const { entry } = experiment;
  await writeEntry(home, entry);
  const cleanUp = () => progress.step('Cleaning up', () => restore(cluster, home, entry));
  const observe = async () => {
    const kubeconfig = options.gates.length > 0 ? await writeGateKubeconfig(home, entry.id, cluster.access) : '';
    const observer = new Observer(cluster, experiment, options, kubeconfig);
    const first = await progress.step(`Checking that ${entry.service} is healthy`, () => observer.requireHealthy());
    return options.faults
      ? observeMatrix(observer, options.faults, progress)
      : observeWrongPort(observer, first, progress);
  };
  const observed = await observe().catch(async (error: unknown) => {
    await cleanUp().catch(() => progress.note('The cleanup did not finish. Run `faultdrill restore`.'));
    throw error;
  });
  return {
    namespace: entry.namespaces[0] ?? '',
    service: entry.service,
    context: entry.context,
    mode: entry.undo ? 'in-place' : 'shadow',
    at: new Date().toISOString(),
    closed: experiment.closed,
    gate: options.gates[0] ?? null,
    ...observed,
    gateNoticed: wereAllNoticed(observed.faults),
    restored: await cleanUp(),
  };
}
