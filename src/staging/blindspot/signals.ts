import { type Controller, isReady, type Kube, type Pod } from '../../kube/objects.ts';
import { unfinished } from '../../kube/rollout.ts';
import { throughPortForward } from '../../kube/streams.ts';
import { messageOf } from '../../util/problem.ts';
import { probeTypeOf } from '../check/plan.ts';
import type { Status } from '../check/result.ts';
import { portStateOf, readNamespace, readyEndpointsOf } from '../check/snapshot.ts';
import type { ClusterConnection } from '../connection.ts';

export interface Signal {
  status: Status;
  detail: string;
}

const signal = (green: boolean, detail: string): Signal => ({ status: green ? 'pass' : 'fail', detail });
const unknownSignal = (error: unknown): Signal => ({ status: 'unknown', detail: messageOf(error) });

/** The current state of the signals that people usually check after a deploy. */
export async function readUsualSignals(
  cluster: ClusterConnection,
  namespace: string,
  name: string,
  forwardTo: { port?: number; isHttp: boolean },
  path = '/',
) {
  const snapshot = await readNamespace(cluster, namespace);
  const service = snapshot.services.find(({ metadata }) => metadata.name === name);
  if (!service) throw new Error(`Service ${name} no longer exists.`);
  const portState = portStateOf(snapshot, service, service.spec.ports?.[0]);
  const ready = portState.selected.filter(isReady);
  const [rollout, portForward] = await Promise.all([
    rolloutOf(cluster.kube.in(namespace), ready).catch(unknownSignal),
    forward(cluster, ready[0], forwardTo, path).catch(unknownSignal),
  ]);
  return {
    pods: signal(
      ready.length > 0 && ready.length === portState.selected.length,
      `${ready.length} of ${portState.selected.length} Ready`,
    ),
    endpoints: signal(readyEndpointsOf(portState).length > 0, `${readyEndpointsOf(portState).length} ready`),
    rollout,
    portForward,
  };
}

/** The pod port that a person would port-forward to: the target of the healthy Service's first TCP port. */
export function forwardTarget(...[snapshot, service]: Parameters<typeof portStateOf>): {
  port?: number;
  isHttp: boolean;
} {
  const port = service.spec.ports?.find(({ protocol }) => protocol === 'TCP');
  return {
    port: port && readyEndpointsOf(portStateOf(snapshot, service, port))[0]?.port,
    isHttp: port !== undefined && probeTypeOf(port) === 'http',
  };
}

async function rolloutOf(kube: Kube, [pod]: Pod[]): Promise<Signal> {
  let owner = pod?.metadata.ownerReferences?.[0];
  if (owner?.kind === 'ReplicaSet')
    owner = (await kube.get('ReplicaSet', owner.name))?.metadata.ownerReferences?.[0] ?? owner;
  if (!owner || !['Deployment', 'StatefulSet', 'DaemonSet'].includes(owner.kind))
    throw new Error('the pods do not belong to a Deployment, StatefulSet or DaemonSet');
  const live = (await kube.get(owner.kind, owner.name)) as Controller & { status?: Record<string, number> };
  const { desiredNumberScheduled, numberAvailable, updatedNumberScheduled } = live.status ?? {};
  const daemonSetPending = [numberAvailable, updatedNumberScheduled].some((count) => count !== desiredNumberScheduled)
    ? 'not on every node yet'
    : undefined;
  const pending = owner.kind === 'DaemonSet' ? daemonSetPending : unfinished(live);
  return signal(!pending, pending ?? 'rolled out');
}

async function forward(
  { access }: ClusterConnection,
  pod: Pod | undefined,
  { port, isHttp }: { port?: number; isHttp: boolean },
  path: string,
): Promise<Signal> {
  if (!pod || !port) throw new Error('there is no TCP port to forward to');
  const request = isHttp ? `GET ${path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n` : '';
  const response = await throughPortForward(
    access.config,
    pod.metadata.namespace ?? '',
    pod.metadata.name,
    port,
    request,
  );
  const status = Number(/^HTTP\/\S+ (\d+)/.exec(response)?.[1]);
  return signal(!isHttp || status < 500, `${isHttp ? `HTTP ${status}` : 'open'} on ${port}`);
}
