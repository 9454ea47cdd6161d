// A drill whose fault stops the API server is `broken` while that does not answer. Any other drill is then `unknown`.
import { apiServerCheck } from '../../../verifiers/api-server.ts';
import type { Pending } from '../../api/fault.ts';
import { isReady } from '../../kube/objects.ts';
import { scaled } from '../../util/deadline.ts';
import type { RunningDrill } from '../running.ts';
import type { Result } from '../store/verdict.ts';
import { observeAll } from './observe.ts';

export const mayStopApiServer = ({ plan }: RunningDrill): boolean =>
  plan.reference.faults.some(({ stopsApiServer }) => stopsApiServer);

/** The failed check, if the drill has such a fault and its API server does not answer. It throws if the node is down. */
export async function stoppedApiServer(drill: RunningDrill): Promise<Result | undefined> {
  const [result] = await observeAll(
    drill,
    drill.plan.checks.filter(({ id }) => id === apiServerCheck),
  );
  if (result?.status !== 'fail') return undefined;
  await drill.context.node('true');
  return result;
}

/** Clients of the API server back off for up to a minute while it is down, and the kubelet then needs time to report. */
export const reconnectSeconds = 120;

/** Until they have reconnected, the controller manager may mark a healthy node as lost, and kube-proxy misses changes. */
export async function reconnecting(drill: RunningDrill): Promise<Pending | undefined> {
  if (!mayStopApiServer(drill)) return undefined;
  const { context, probe } = drill;
  const age = Number.parseInt(await context.node('ps -o etimes= -C kube-apiserver || true'), 10);
  if (age > scaled(reconnectSeconds)) return undefined;
  const hasReconnected = (await context.kube.list('Node')).every(isReady) && (await probe.awaitRouting());
  return hasReconnected ? undefined : { what: "the cluster's components have not reconnected yet" };
}
