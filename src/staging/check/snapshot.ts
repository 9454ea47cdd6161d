import type { Api } from '../../kube/api.ts';
import type { NetworkPolicy } from '../../kube/network-policy.ts';
import {
  type Container,
  type EndpointSlice,
  hasEnded,
  isReady,
  type Kube,
  type KubeObject,
  type Pod,
  pluralOf,
  type Service,
  type ServicePort,
  selects,
  tolerate,
} from '../../kube/objects.ts';
import { type Event, eventsIn, runLabel, shadowLabel } from '../../probe/job.ts';
import { Field } from '../lint/model/field.ts';

/** The part of a connection that reading needs. */
export interface Cluster {
  api: Api;
  kube: Kube;
}

/** The objects of one namespace at one moment. What the user may not list is empty, and named in `forbidden`. */
export interface NamespaceSnapshot {
  namespace: string;
  services: Service[];
  slices: EndpointSlice[];
  pods: Pod[];
  /** Ingresses and Gateway API routes. */
  routes: KubeObject[];
  /** The routes' Gateways, by NAMESPACE/NAME. */
  gateways: Map<string, KubeObject | undefined>;
  policies: NetworkPolicy[];
  /** Read only if a Service selects no pod. */
  workloads: KubeObject[];
  failedCreates: Event[];
  forbidden: Set<string>;
}

const gatewayApi = 'gateway.networking.k8s.io';
const kinds = {
  routes: [
    'networking.k8s.io/v1 Ingress',
    ...['v1 HTTPRoute', 'v1 GRPCRoute', 'v1alpha2 TCPRoute', 'v1alpha2 TLSRoute'].map(
      (each) => `${gatewayApi}/${each}`,
    ),
  ],
  policies: ['networking.k8s.io/v1 NetworkPolicy'],
  workloads: [
    'apps/v1 Deployment',
    'apps/v1 StatefulSet',
    'apps/v1 DaemonSet',
    'batch/v1 CronJob',
    'argoproj.io/v1alpha1 Rollout',
  ],
};

/** The objects that a rollout changes. */
export async function readEndpoints({ kube }: Cluster, namespace: string) {
  const within = kube.in(namespace);
  const [services, slices, pods] = await Promise.all([
    within.list('Service'),
    within.list('EndpointSlice'),
    within.list('Pod'),
  ]);
  const isLive = (pod: Pod) => {
    const { labels = {}, deletionTimestamp } = pod.metadata;
    return (!labels[runLabel] || labels[shadowLabel]) && !deletionTimestamp && !hasEnded(pod);
  };
  return { services, slices, pods: pods.filter(isLive) };
}

/** A kind that is in `forbidden` is not asked for again. */
export async function readNamespace(
  cluster: Cluster,
  namespace: string,
  forbidden = new Set<string>(),
): Promise<NamespaceSnapshot> {
  const { api } = cluster;
  const read = async <T>(key: string, path: string) =>
    forbidden.has(key)
      ? undefined
      : api<T>(path)
          .catch(tolerate(404))
          .catch((error) => {
            tolerate(403)(error);
            return void forbidden.add(key);
          });
  const list = async (which: string[]) => {
    const lists = which.map(async (each) => {
      const [apiVersion = '', kind = ''] = each.split(' ');
      const found = await read<{ items: KubeObject[] }>(
        kind,
        `/apis/${apiVersion}/namespaces/${namespace}/${pluralOf(kind)}`,
      );
      return (found?.items ?? []).map((item) => ({ ...item, apiVersion, kind }));
    });
    return (await Promise.all(lists)).flat();
  };
  const [core, routes, policies] = await Promise.all([
    readEndpoints(cluster, namespace),
    list(kinds.routes),
    list(kinds.policies),
  ]);
  const lacksPods = core.services.some(
    ({ spec }) => spec.selector && !core.pods.some((pod) => selects(spec.selector, pod.metadata.labels)),
  );
  const parents = new Field(routes)
    .all('*.spec.parentRefs.*')
    .map((each) => `${each.at('namespace').text ?? namespace}/${each.at('name').text}`);
  const gateways = [...new Set(parents)].map(async (key) => {
    const [where, name] = key.split('/').map(encodeURIComponent);
    return [key, await read<KubeObject>(key, `/apis/${gatewayApi}/v1/namespaces/${where}/gateways/${name}`)] as const;
  });
  const events = lacksPods ? await eventsIn(api, namespace, 'FailedCreate') : [];
  return {
    ...core,
    namespace,
    routes,
    gateways: new Map(await Promise.all(gateways)),
    policies: policies as NetworkPolicy[],
    workloads: lacksPods ? await list(kinds.workloads) : [],
    failedCreates: events.filter(({ involvedObject }) => involvedObject.kind !== 'Job'),
    forbidden,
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
  const all = slices.flatMap((slice) => {
    const isListed = service.spec.ports?.some((each) => each.port === port?.port);
    const endpointPort = isListed
      ? slice.ports?.find(({ name = '' }) => name === (port?.name ?? ''))?.port
      : port?.port;
    return (slice.endpoints ?? []).flatMap(({ addresses: [address = ''], conditions, targetRef }) => {
      const [pod, ready] = [pods.get(targetRef?.name ?? ''), conditions?.ready !== false];
      // The slice may still list a pod that has begun to end.
      const isLeaving = !pod && targetRef?.kind === 'Pod' && service.spec.selector;
      return (pod || ready) && !isLeaving ? [{ address, port: endpointPort, ready, pod }] : [];
    });
  });
  // With publishNotReadyAddresses, pods are listed before they can answer. They count only if there are no others.
  const isStarting = ({ pod }: Endpoint) => Boolean(service.spec.publishNotReadyAddresses && pod && !isReady(pod));
  const endpoints = all.every(isStarting)
    ? all
    : all.map((each) => (isStarting(each) ? { ...each, ready: false } : each));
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

/** The long-running containers, including native sidecars. */
export function containersOf(pod?: Pod): Container[] {
  const sidecars = pod?.spec.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? [];
  return [...(pod?.spec.containers ?? []), ...sidecars];
}

const isMeshProxy = ({ name }: Container): boolean =>
  /^(istio-proxy|linkerd-proxy|kuma-sidecar|consul-dataplane|envoy-sidecar)$/.test(name);
export const isMeshed = (pod?: Pod): boolean => containersOf(pod).some(isMeshProxy);

/** A mesh's own ports are not the app's. */
export const declaredPortsOf = (pod?: Pod): { name?: string; containerPort: number; protocol?: string }[] =>
  containersOf(pod).flatMap((container) => (isMeshProxy(container) ? [] : (container.ports ?? [])));
