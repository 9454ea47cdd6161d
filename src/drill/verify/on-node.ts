// A fault on a node has effects, and its fix has pitfalls, that the player cannot see from the app.
import { unknown } from '../../api/observation.ts';
import { isReady } from '../../kube/objects.ts';
import { hasNodeFault } from '../plan/plan.ts';
import type { RunningDrill } from '../running.ts';
import type { Result } from '../store/verdict.ts';
import { observeAll } from './observe.ts';

/** A NotReady node takes all its pods out of their Services. That comes a minute into the outage, whatever the player does. */
export async function excuseLostNode(drill: RunningDrill, paths: Result[]): Promise<Result[]> {
  const isHealthyPathDown = ({ kind, status }: Result) => kind === 'healthy' && status === 'fail';
  if (
    !hasNodeFault(drill.plan) ||
    !paths.some(isHealthyPathDown) ||
    (await drill.context.kube.list('Node')).every(isReady)
  )
    return paths;
  const excuse = 'A node is not Ready, so this is not counted as damage.';
  return paths.map((path) => (isHealthyPathDown(path) ? { ...path, ...unknown(`${path.evidence} ${excuse}`) } : path));
}

/** Why a corrected file may have had no effect, such as a service that was not restarted, or a backup among the manifests. */
export async function nodeObstacles(drill: RunningDrill): Promise<Result[]> {
  const guards = hasNodeFault(drill.plan) ? drill.plan.checks.filter(({ id }) => id === 'reboot') : [];
  return (await observeAll(drill, guards)).filter(({ status }) => status === 'fail');
}
