// The public `waits`.
import type { DrillContext } from '../src/api/app.ts';
import type { Pending, Wait } from '../src/api/fault.ts';
import { fail, type Observation, pass } from '../src/api/observation.ts';
import { UnreachableProblem } from '../src/kube/api.ts';
import { hasCondition, isReady, type KubeObject, type Pod } from '../src/kube/objects.ts';
import { scaled } from '../src/util/deadline.ts';

type Obstacle = NonNullable<Wait['fix']>;

/** The drill starts only when `obstacle` returns nothing. Use it for what a hint shows, if Kubernetes reports that late. */
export const forOutage = (obstacle: Obstacle): Wait => ({ outage: obstacle });

/** For a fault that stops a controller which rollouts need. While `isStopped` is true, nothing is waited for. */
export const notWhile = (isStopped: NonNullable<Wait['suspends']>): Wait => ({ suspends: isStopped });

/**
 * For a fault that stops the API server. While that does not answer, the drill is `broken`, and not `unknown`, and the
 * failing check is `api-server`. Once it is back, `verify` waits for the cluster's components to reconnect.
 */
export const forApiServer = (): Wait => ({
  gate: { id: 'api-server', title: 'kubectl can reach the cluster', kind: 'traffic', observe: askApiServer },
  suspends: async (context) => (await askApiServer(context)).status === 'fail',
  fix: reconnecting,
  seconds: reconnectSeconds,
});

async function askApiServer({ api, node }: DrillContext): Promise<Observation> {
  try {
    await api('/readyz', { seconds: 3 });
    return pass('The cluster answers, and is ready.');
  } catch (error) {
    // If the whole node is down, this throws, and the result is `unknown`.
    await node('true');
    return error instanceof UnreachableProblem
      ? fail('The cluster does not answer.', 'unreachable')
      : fail('The cluster answers, but is not ready.', 'rejected');
  }
}

/** Clients of the API server back off for up to a minute while it is down, and the kubelet then needs time to report. */
const reconnectSeconds = 120;

/** Until they have reconnected, the controller manager may mark a healthy node as lost, and kube-proxy misses changes. */
async function reconnecting({ node, kube, awaitRouting }: DrillContext): Promise<Pending | undefined> {
  const [now = 0, age = 0] = (await node('date +%s; ps -o etimes= -C kube-apiserver || true')).split(/\s+/).map(Number);
  if (age > scaled(reconnectSeconds)) return undefined;
  const [nodes, leases, pods] = await Promise.all([
    kube.list('Node'),
    kube.in('kube-node-lease').list('Lease'),
    kube.in('').list('Pod'),
  ]);
  // A node's status may be from before the outage. Its lease shows whether the kubelet has been heard from since.
  const isRenewed = ({ spec }: KubeObject) => Date.parse((spec as { renewTime: string }).renewTime) / 1000 > now - age;
  const hasReconnected =
    nodes.every(isReady) && leases.every(isRenewed) && !pods.some(isMarkedLost) && (await awaitRouting());
  return hasReconnected ? undefined : { what: "the cluster's components have not reconnected yet" };
}

/** The controller manager sets the pods of a lost node to not Ready. Only the kubelet sets them back. */
const isMarkedLost = ({ metadata, spec, status }: Pod): boolean =>
  !metadata.deletionTimestamp &&
  !spec.readinessGates &&
  hasCondition(status?.conditions, 'ContainersReady') &&
  !hasCondition(status?.conditions, 'Ready');
