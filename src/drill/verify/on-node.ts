// A fault on a node has effects, and its fix has pitfalls, that the player cannot see from the app.
import { unknown } from '../../api/app.ts';
import { isReady } from '../../kube/objects.ts';
import { scaled } from '../../util/deadline.ts';
import { poll } from '../../util/poll.ts';
import { succeeds } from '../../util/succeeds.ts';
import type { RunningDrill } from '../running.ts';
import type { Result } from '../store/verdict.ts';
import { observeAll } from './observe.ts';

const hasNodeFault = ({ plan }: RunningDrill): boolean => plan.faults.some(({ needs }) => needs?.includes('node'));

/** A NotReady node takes all its pods out of their Services. That comes a minute into the outage, whatever the player does. */
export async function excuseLostNode(drill: RunningDrill, paths: Result[]): Promise<Result[]> {
  const isHealthyPathDown = ({ kind, status }: Result) => kind === 'healthy' && status === 'fail';
  if (!hasNodeFault(drill) || !paths.some(isHealthyPathDown) || (await drill.context.kube.list('Node')).every(isReady))
    return paths;
  const excuse = 'A node is not Ready, so this is not counted as damage.';
  return paths.map((path) => (isHealthyPathDown(path) ? { ...path, ...unknown(`${path.evidence} ${excuse}`) } : path));
}

/** Why a corrected file may have had no effect, such as a service that was not restarted, or a backup among the manifests. */
export async function nodeObstacle(drill: RunningDrill): Promise<Result | undefined> {
  const guards = hasNodeFault(drill) ? drill.plan.checks.filter(({ id }) => id === 'reboot') : [];
  return (await observeAll(drill, guards)).find(({ status }) => status === 'fail');
}

/** Throws if the API server does not answer. Work on a node may have restarted it, so there it gets time to come back. */
export async function requireApiServer(drill: RunningDrill, seconds: number, onWait: () => void): Promise<void> {
  const ask = () => drill.environment.api('/version', { seconds: 5 });
  await ask().catch(async (error: unknown) => {
    if (!hasNodeFault(drill) || !(await succeeds(drill.context.node('true')))) throw error;
    onWait();
    const isUp = () => succeeds(drill.environment.api('/readyz', { seconds: 5 }));
    await poll(isUp, Boolean, { seconds: scaled(seconds), everyMs: 1000 });
    await ask();
  });
}
