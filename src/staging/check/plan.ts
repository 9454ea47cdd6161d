import type { Pod, ServicePort } from '../../kube/objects.ts';
import type { PlanResults, ProbePlan, ProbeRequest, ProbeResult, ProbeType } from '../../workload/agent/protocol.ts';
import { toManifests } from '../lint/input/cluster.ts';
import { backendsOf } from '../lint/model/service.ts';
import {
  declaredPortsOf,
  type Endpoint,
  isExternal,
  isHeadless,
  type PortState,
  portStateOf,
  readyEndpointsOf,
} from './snapshot.ts';

export interface HttpOptions {
  path?: string;
  expectStatus?: number[];
}

/** The probe connects directly to at most this many endpoints of one port. */
export const maxEndpoints = 100;
const [minRequests, maxRequests] = [10, 60];

/** One request, and why it is sent. */
export interface PlannedRequest {
  purpose: 'dns' | 'service' | 'pod' | 'other port' | 'sibling' | 'node-port' | 'ingress';
  request: ProbeRequest;
  endpoint?: Endpoint;
  /** The name of the sibling Service or the Ingress. */
  via?: string;
}
export type SentRequest = PlannedRequest & ProbeResult;

const isAlwaysSent = (planned: PlannedRequest): boolean => ['dns', 'service', 'pod'].includes(planned.purpose);

export function probePlanOf(requests: PlannedRequest[]): ProbePlan {
  return {
    always: requests.filter(isAlwaysSent).map(({ request }) => request),
    onFailure: requests.filter((planned) => !isAlwaysSent(planned)).map(({ request }) => request),
  };
}

export function withResults(requests: PlannedRequest[], planResults: PlanResults): SentRequest[] {
  const ordered = [...requests.filter(isAlwaysSent), ...requests.filter((planned) => !isAlwaysSent(planned))];
  return [...planResults.always, ...planResults.onFailure].map((result, index) => ({
    ...(ordered[index] as PlannedRequest),
    ...result,
  }));
}

/** The probe sends HTTP only to ports that look like HTTP. Other servers might log the request as an error. */
export function probeTypeOf({ name = '', appProtocol, port, protocol }: ServicePort): ProbeType {
  if (protocol === 'UDP') return 'udp';
  const hint = appProtocol ?? (name || { 80: 'http', 8080: 'http', 443: 'https' }[port] || '');
  if (/(^|-)https(-|$)/.test(hint)) return 'https';
  return /(^|-)http(-|$)|^web$/.test(hint) ? 'http' : 'connect';
}

/** With `forceHttp`, the probe sends HTTP whatever the port's name is. */
export function planRequests(
  portState: PortState,
  { path = '/', expectStatus }: HttpOptions,
  forceHttp: boolean,
): PlannedRequest[] {
  const { service, port } = portState;
  const { name, namespace } = service.metadata;
  const hostHeader = service.spec.externalName ?? `${name}.${namespace}.svc`;
  const dns: PlannedRequest = {
    purpose: 'dns',
    request: { type: 'lookup', host: `${name}.${namespace}.svc`, port: 0 },
  };
  if (!port || port.protocol === 'SCTP') return [dns];
  const usual = probeTypeOf(port);
  const type = usual === 'connect' && forceHttp ? 'http' : usual;
  const to = (host: string, number: number): ProbeRequest => ({
    type,
    host,
    port: number,
    path,
    hostHeader,
    expectStatus,
  });
  if (isExternal(service)) return [dns, { purpose: 'service', request: to(dns.request.host, port.port) }];

  const serving = readyEndpointsOf(portState).slice(0, maxEndpoints);
  const count = type === 'udp' ? 3 : Math.min(Math.max(5 * serving.length, minRequests), maxRequests);
  const watchMs = 1000 * watchSeconds(portState.selected);
  // A headless Service does not map ports. Its clients connect to the Service's port on each pod's address.
  const hosts = isHeadless(service)
    ? serving.map(({ address }) => address)
    : Array<string>(count).fill(service.spec.clusterIP ?? '');
  return [
    dns,
    ...hosts.map(
      (host, index): PlannedRequest => ({
        purpose: 'service',
        request: { ...to(host, port.port), delayMs: Math.round((watchMs * index) / hosts.length) },
      }),
    ),
    ...serving.map(
      (endpoint): PlannedRequest => ({ purpose: 'pod', endpoint, request: to(endpoint.address, endpoint.port ?? 0) }),
    ),
    ...otherPortRequests(portState),
    ...siblingRequests(portState),
    ...nodePortAndIngressRequests(portState, to),
  ];
}

/**
 * A crash-looping pod works for a short time after each restart, so the requests are spread over more time than its
 * last run lasted.
 */
function watchSeconds(pods: Pod[]): number {
  const durations = pods
    .flatMap(({ status }) => status?.containerStatuses ?? [])
    .flatMap(({ lastState, state }) => {
      const { startedAt = '', finishedAt = '' } = lastState?.terminated ?? {};
      const ranSeconds = (Date.parse(finishedAt) - Date.parse(startedAt)) / 1000;
      const sinceStart = (Date.now() - Date.parse(state?.running?.startedAt ?? '')) / 1000;
      return ranSeconds < 20 && sinceStart < 60 ? [ranSeconds + 4] : [];
    });
  return Math.max(0, ...durations);
}

function otherPortRequests({ endpoints, port }: PortState): PlannedRequest[] {
  return endpoints.slice(0, 3).flatMap((endpoint) =>
    declaredPortsOf(endpoint.pod)
      .filter(
        ({ containerPort, protocol }) =>
          protocol !== 'SCTP' && (containerPort !== endpoint.port || protocol !== port?.protocol),
      )
      .slice(0, 12)
      .map(
        ({ containerPort, protocol }): PlannedRequest => ({
          purpose: 'other port',
          endpoint,
          request: { type: protocol === 'UDP' ? 'udp' : 'connect', host: endpoint.address, port: containerPort },
        }),
      ),
  );
}

/** Requests to sibling Services, which select the same pods. If a sibling works, the pods are not the cause. */
function siblingRequests({ service, snapshot, endpoints }: PortState): PlannedRequest[] {
  const ours = new Set(endpoints.map(({ address }) => address));
  const sharing = new Set(
    snapshot.slices
      .filter((slice) => slice.endpoints?.some(({ addresses }) => ours.has(addresses[0] ?? '')))
      .map(({ metadata }) => metadata.labels?.['kubernetes.io/service-name']),
  );
  const others = snapshot.services.filter(
    (other) => other !== service && sharing.has(other.metadata.name) && !isHeadless(other) && !isExternal(other),
  );
  return others.slice(0, 4).flatMap((other) =>
    (other.spec.ports ?? [])
      .filter(({ protocol }) => protocol === 'TCP')
      .slice(0, 4)
      .map(
        (port): PlannedRequest => ({
          purpose: 'sibling',
          via: other.metadata.name,
          endpoint: readyEndpointsOf(portStateOf(snapshot, other, port))[0],
          request: { type: 'connect', host: other.spec.clusterIP ?? '', port: port.port },
        }),
      ),
  );
}

/** The Ingress rules that name this Service. */
export function ingressRulesOf({ service, snapshot }: PortState) {
  return (snapshot.ingresses ?? []).flatMap((ingress) =>
    toManifests([ingress])
      .flatMap(backendsOf)
      .filter((backend) => backend.service === service.metadata.name)
      .map((backend) => ({ ingress, backend })),
  );
}

function nodePortAndIngressRequests(
  portState: PortState,
  to: (host: string, port: number) => ProbeRequest,
): PlannedRequest[] {
  const { port, endpoints, snapshot } = portState;
  // Prefer a node that runs one of the Service's pods, so that externalTrafficPolicy: Local does not drop the request.
  const node = [...endpoints.map(({ pod }) => pod), ...snapshot.pods].find((pod) => pod?.status?.hostIP)?.status
    ?.hostIP;
  const nodePort: PlannedRequest[] =
    port?.nodePort && node ? [{ purpose: 'node-port', request: to(node, port.nodePort) }] : [];
  const ours = ingressRulesOf(portState).filter(
    ({ backend }) => backend.port === port?.port || backend.port === port?.name,
  );
  const ingresses = ours.slice(0, 3).flatMap(({ ingress, backend }): PlannedRequest[] => {
    const [{ ip, hostname } = {}] = ingress.status?.loadBalancer?.ingress ?? [];
    const host = ip ?? hostname;
    if (!host) return [];
    const [, ruleHost = '', path] = /^([^/]*)(\/[\w./~-]*)/.exec(backend.route) ?? [];
    const type = 'tls' in ingress.spec ? 'https' : 'http';
    const hostHeader = ruleHost.replace('*', 'any');
    const request: ProbeRequest = { type, host, port: type === 'https' ? 443 : 80, path, hostHeader };
    return [{ purpose: 'ingress', via: ingress.metadata.name, request }];
  });
  return [...nodePort, ...ingresses];
}
