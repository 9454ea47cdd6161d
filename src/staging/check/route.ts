import { tolerate } from '../../kube/api.ts';
import {
  type EndpointSlice,
  type Ingress,
  type Pod,
  type Service,
  type ServicePort,
  selects,
} from '../../kube/objects.ts';
import { type Event, eventsIn, runLabel } from '../../probe/job.ts';
import type { Staging } from '../reach.ts';

/** What the API server says of one namespace. */
export interface Namespace {
  services: Service[];
  slices: EndpointSlice[];
  pods: Pod[];
  /** Undefined if the user may not list them. */
  ingresses?: Ingress[];
  refusals: Event[];
}

export async function readNamespace({ api, kube }: Staging, name: string): Promise<Namespace> {
  const within = kube.in(name);
  const [services, slices, pods, ingresses, events] = await Promise.all([
    within.list('Service'),
    within.list('EndpointSlice'),
    within.list('Pod'),
    within.list('Ingress').catch(tolerate(403)),
    eventsIn(api, name, 'FailedCreate'),
  ]);
  const counts = ({ metadata, status }: Pod) =>
    !metadata.labels?.[runLabel] &&
    !metadata.deletionTimestamp &&
    !['Succeeded', 'Failed'].includes(status?.phase ?? '');
  return {
    services,
    slices,
    pods: pods.filter(counts),
    ingresses,
    refusals: events.filter(({ involvedObject }) => involvedObject.kind !== 'Job'),
  };
}

export interface Endpoint {
  address: string;
  /** Undefined where targetPort is a name that the pod does not declare. */
  port?: number;
  ready: boolean;
  pod?: Pod;
}

/** One port of a Service, and what is behind it. */
export interface Route {
  service: Service;
  /** An ExternalName or headless Service may have none. */
  port?: ServicePort;
  selected: Pod[];
  endpoints: Endpoint[];
  around: Namespace;
}

export function routeOf(around: Namespace, service: Service, port?: ServicePort): Route {
  const family = service.spec.ipFamilies?.[0];
  const slices = around.slices.filter(
    ({ metadata, addressType }) =>
      metadata.labels?.['kubernetes.io/service-name'] === service.metadata.name &&
      addressType === (family ?? addressType),
  );
  const pods = new Map(around.pods.map((pod) => [pod.metadata.name, pod]));
  const endpoints = slices.flatMap((slice) => {
    const carried = slice.ports?.find(({ name = '' }) => name === (port?.name ?? ''))?.port;
    return (slice.endpoints ?? []).flatMap(({ addresses: [address = ''], conditions, targetRef }) => {
      const [pod, ready] = [pods.get(targetRef?.name ?? ''), conditions?.ready !== false];
      return pod || ready ? [{ address, port: carried, ready, pod }] : [];
    });
  });
  return {
    service,
    port,
    endpoints,
    around,
    selected: around.pods.filter((pod) => selects(service.spec.selector, pod.metadata.labels)),
  };
}

export const servingIn = ({ endpoints }: Route): Endpoint[] =>
  endpoints.filter(({ ready, port }) => ready && port !== undefined);
export const isHeadless = ({ spec }: Service): boolean => spec.clusterIP === 'None';
export const isExternal = ({ spec }: Service): boolean => spec.type === 'ExternalName';

export function declaredIn(pod?: Pod): { name?: string; containerPort: number; protocol?: string }[] {
  const sidecars = pod?.spec.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? [];
  return [...(pod?.spec.containers ?? []), ...sidecars].flatMap(({ ports = [] }) => ports);
}
