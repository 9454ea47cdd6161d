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
import type { ClusterConnection } from '../connection.ts';

/** The objects of one namespace at one moment. */
export interface NamespaceSnapshot {
  services: Service[];
  slices: EndpointSlice[];
  pods: Pod[];
  /** Undefined if the user may not list them. */
  ingresses?: Ingress[];
  failedCreates: Event[];
}

export async function readNamespace({ api, kube }: ClusterConnection, name: string): Promise<NamespaceSnapshot> {
  const within = kube.in(name);
  const [services, slices, pods, ingresses, events] = await Promise.all([
    within.list('Service'),
    within.list('EndpointSlice'),
    within.list('Pod'),
    within.list('Ingress').catch(tolerate(403)),
    eventsIn(api, name, 'FailedCreate'),
  ]);
  const isLive = ({ metadata, status }: Pod) =>
    !metadata.labels?.[runLabel] &&
    !metadata.deletionTimestamp &&
    !['Succeeded', 'Failed'].includes(status?.phase ?? '');
  return {
    services,
    slices,
    pods: pods.filter(isLive),
    ingresses,
    failedCreates: events.filter(({ involvedObject }) => involvedObject.kind !== 'Job'),
  };
}

export interface Endpoint {
  address: string;
  /** Undefined if targetPort is a name that the pod does not declare. */
  port?: number;
  ready: boolean;
  pod?: Pod;
}

/** One port of a Service, with its pods and endpoints. */
export interface PortState {
  service: Service;
  /** An ExternalName or headless Service may have no port. */
  port?: ServicePort;
  selected: Pod[];
  endpoints: Endpoint[];
  snapshot: NamespaceSnapshot;
}

export function portStateOf(snapshot: NamespaceSnapshot, service: Service, port?: ServicePort): PortState {
  const family = service.spec.ipFamilies?.[0];
  const slices = snapshot.slices.filter(
    ({ metadata, addressType }) =>
      metadata.labels?.['kubernetes.io/service-name'] === service.metadata.name &&
      addressType === (family ?? addressType),
  );
  const pods = new Map(snapshot.pods.map((pod) => [pod.metadata.name, pod]));
  const endpoints = slices.flatMap((slice) => {
    const endpointPort = slice.ports?.find(({ name = '' }) => name === (port?.name ?? ''))?.port;
    return (slice.endpoints ?? []).flatMap(({ addresses: [address = ''], conditions, targetRef }) => {
      const [pod, ready] = [pods.get(targetRef?.name ?? ''), conditions?.ready !== false];
      return pod || ready ? [{ address, port: endpointPort, ready, pod }] : [];
    });
  });
  return {
    service,
    port,
    endpoints,
    snapshot,
    selected: snapshot.pods.filter((pod) => selects(service.spec.selector, pod.metadata.labels)),
  };
}

export const readyEndpointsOf = ({ endpoints }: PortState): Endpoint[] =>
  endpoints.filter(({ ready, port }) => ready && port !== undefined);
export const isHeadless = ({ spec }: Service): boolean => spec.clusterIP === 'None';
export const isExternal = ({ spec }: Service): boolean => spec.type === 'ExternalName';

export function declaredPortsOf(pod?: Pod): { name?: string; containerPort: number; protocol?: string }[] {
  const sidecars = pod?.spec.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? [];
  return [...(pod?.spec.containers ?? []), ...sidecars].flatMap(({ ports = [] }) => ports);
}
