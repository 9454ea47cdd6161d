import { type Controller, isReady, type Kube, type Labels, type Pod, selects } from '../../kube/objects.ts';
import { unfinished } from '../../kube/rollout.ts';
import { PortError, throughPortForward } from '../../kube/streams.ts';
import { ownerOf } from '../../kube/workload.ts';
import { messageOf } from '../../util/problem.ts';
import type { Status } from '../check/result.ts';
import { declaredPortsOf, portStateOf, readNamespace, readyEndpointsOf } from '../check/snapshot.ts';
import type { ClusterConnection } from '../connection.ts';

export interface Signal {
  status: Status;
  detail: string;
}

const signal = (green: boolean, detail: string): Signal => ({ status: green ? 'pass' : 'fail', detail });
const unknownSignal = (error: unknown): Signal => ({ status: 'unknown', detail: messageOf(error) });

export type UsualSignals = Record<'pods' | 'endpoints' | 'rollout' | 'portForward' | 'portForwardService', Signal>;

export interface Subject {
  /** The Service's name. */
  name: string;
  /** The labels of the workload's pods, which a broken Service may not select. */
  labels: Labels;
  /** The Service's port, and the port that the app has for it. */
  port: number;
  podPort?: number;
}

/** The current state of the signals that people usually check after a deploy. With a `path`, the port speaks HTTP. */
export async function readUsualSignals(
  cluster: ClusterConnection,
  namespace: string,
  { name, labels, port: number, podPort }: Subject,
  path?: string,
): Promise<UsualSignals> {
  const snapshot = await readNamespace(cluster, namespace);
  const service = snapshot.services.find(({ metadata }) => metadata.name === name);
  if (!service) throw new Error(`Service ${name} no longer exists.`);
  const port = service.spec.ports?.find((each) => each.port === number);
  const portState = portStateOf(snapshot, service, port);
  const pods = snapshot.pods.filter(({ metadata }) => selects(labels, metadata.labels));
  // A person takes one pod. Of a shadow's, this is one that works, if there is one.
  const ready = pods.filter(isReady).sort((a, b) => (ownerOf(a) ?? '').localeCompare(ownerOf(b) ?? ''));
  // For svc/NAME, kubectl itself applies the selector and the targetPort, and then forwards to one pod.
  const chosen = ready.find((pod) => portState.selected.includes(pod));
  const { targetPort } = port ?? {};
  const target =
    typeof targetPort === 'string'
      ? declaredPortsOf(chosen).find((each) => each.name === targetPort)?.containerPort
      : targetPort;
  const [rollout, portForward, portForwardService] = await Promise.all([
    rolloutOf(cluster.kube.in(namespace), ready).catch(unknownSignal),
    forward(cluster, ready[0], podPort, path),
    chosen ? forward(cluster, chosen, podPort && target, path) : signal(false, 'it selects no pod'),
  ]);
  return {
    pods: signal(ready.length > 0 && ready.length === pods.length, `${ready.length} of ${pods.length} Ready`),
    endpoints: signal(readyEndpointsOf(portState).length > 0, `${readyEndpointsOf(portState).length} ready`),
    rollout,
    portForward,
    portForwardService,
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

async function forward({ access }: ClusterConnection, pod?: Pod, port?: number, path?: string): Promise<Signal> {
  if (!pod || !port) return unknownSignal('there is no TCP port to forward to');
  const { namespace = '', name } = pod.metadata;
  const request = path ? `GET ${path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n` : '';
  try {
    const response = await throughPortForward(access.config, namespace, name, port, request);
    const status = Number(/^HTTP\/\S+ (\d+)/.exec(response)?.[1]);
    return signal(!path || status < 500, `${path ? `HTTP ${status}` : 'open'} on ${port}`);
  } catch (error) {
    if (!(error instanceof PortError)) return unknownSignal(error);
    return signal(false, `${/refused/.test(error.message) ? 'refused' : 'no answer'} on ${port}`);
  }
}
