import { type Controller, isReady, type Kube, type Pod } from '../../kube/objects.ts';
import { unfinished } from '../../kube/rollout.ts';
import { throughPortForward } from '../../kube/streams.ts';
import { messageOf } from '../../util/problem.ts';
import { mannerOf } from '../check/plan.ts';
import type { Status } from '../check/result.ts';
import { readNamespace, routeOf, servingIn } from '../check/route.ts';
import type { Staging } from '../reach.ts';

export interface Signal {
  status: Status;
  detail: string;
}

const signal = (green: boolean, detail: string): Signal => ({ status: green ? 'pass' : 'fail', detail });
const unseen = (error: unknown): Signal => ({ status: 'unknown', detail: messageOf(error) });

/** What people usually look at after a deploy, as it is now. */
export async function usualSignals(
  staging: Staging,
  namespace: string,
  name: string,
  forwardTo: { port?: number; isHttp: boolean },
  path = '/',
) {
  const around = await readNamespace(staging, namespace);
  const service = around.services.find(({ metadata }) => metadata.name === name);
  if (!service) throw new Error(`Service ${name} is gone.`);
  const route = routeOf(around, service, service.spec.ports?.[0]);
  const ready = route.selected.filter(isReady);
  const [rollout, portForward] = await Promise.all([
    rolloutOf(staging.kube.in(namespace), ready).catch(unseen),
    forward(staging, ready[0], forwardTo, path).catch(unseen),
  ]);
  return {
    pods: signal(
      ready.length > 0 && ready.length === route.selected.length,
      `${ready.length} of ${route.selected.length} Ready`,
    ),
    endpoints: signal(servingIn(route).length > 0, `${servingIn(route).length} ready`),
    rollout,
    portForward,
  };
}

/** The pod's port that a person would forward to: where the healthy Service's first TCP port leads. */
export function forwardTarget(...[around, service]: Parameters<typeof routeOf>): { port?: number; isHttp: boolean } {
  const port = service.spec.ports?.find(({ protocol }) => protocol === 'TCP');
  return {
    port: port && servingIn(routeOf(around, service, port))[0]?.port,
    isHttp: port !== undefined && mannerOf(port) === 'http',
  };
}

async function rolloutOf(kube: Kube, [pod]: Pod[]): Promise<Signal> {
  let owner = pod?.metadata.ownerReferences?.[0];
  if (owner?.kind === 'ReplicaSet')
    owner = (await kube.get('ReplicaSet', owner.name))?.metadata.ownerReferences?.[0] ?? owner;
  if (!owner || !['Deployment', 'StatefulSet', 'DaemonSet'].includes(owner.kind))
    throw new Error('its pods have no rollout');
  const live = (await kube.get(owner.kind, owner.name)) as Controller & { status?: Record<string, number> };
  const { desiredNumberScheduled, numberAvailable, updatedNumberScheduled } = live.status ?? {};
  const daemonsLeft = [numberAvailable, updatedNumberScheduled].some((count) => count !== desiredNumberScheduled)
    ? 'not on every node yet'
    : undefined;
  const left = owner.kind === 'DaemonSet' ? daemonsLeft : unfinished(live);
  return signal(!left, left ?? 'rolled out');
}

async function forward(
  { access }: Staging,
  pod: Pod | undefined,
  { port, isHttp }: { port?: number; isHttp: boolean },
  path: string,
): Promise<Signal> {
  if (!pod || !port) throw new Error('there is no TCP port to forward to');
  const request = isHttp ? `GET ${path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n` : '';
  const answer = await throughPortForward(
    access.config,
    pod.metadata.namespace ?? '',
    pod.metadata.name,
    port,
    request,
  );
  const status = Number(/^HTTP\/\S+ (\d+)/.exec(answer)?.[1]);
  return signal(!isHttp || status < 500, `${isHttp ? `HTTP ${status}` : 'open'} on ${port}`);
}
