import type { Pod } from '../../kube/objects.ts';
import { isHttp } from '../../traffic/protocols.ts';
import type {
  PlanResults,
  ProbePlan,
  ProbeRequest,
  ProbeResult,
  RequestInPlan,
} from '../../workload/agent/messages.ts';
import { bypassedPort } from './own-port.ts';
import type { HowToAsk } from './question.ts';
import { anyAnswer, onlyConnects, type Route, routesTo } from './routes.ts';
import {
  declaredPortsOf,
  type Endpoint,
  isExternal,
  isHeadless,
  isMeshed,
  type PortState,
  portStateOf,
  readyEndpointsOf,
} from './snapshot.ts';

/** The probe connects directly to at most this many endpoints of one port. */
export const maxEndpoints = 100;
const [minRequests, maxRequests] = [10, 60];

/** One request, and why it is sent. */
export interface PlannedRequest {
  /**
   * `root` asks each pod for `/`, beside the path of its probe. `own port` and `metrics` show whether the Service sends to
   * a metrics port. `direct` is a route's request, sent straight to the Service.
   */
  purpose: 'dns' | 'service' | 'pod' | 'root' | 'own port' | 'metrics' | 'route' | 'direct' | 'other port' | 'sibling';
  request: RequestInPlan;
  endpoint?: Endpoint;
  /** The name of the sibling Service. */
  via?: string;
  route?: Route;
}
export type SentRequest = PlannedRequest & ProbeResult & { request: ProbeRequest };

export interface PortPlan {
  portState: PortState;
  how: HowToAsk;
  routes: Route[];
  requests: PlannedRequest[];
}

const isAlwaysSent = ({ purpose }: PlannedRequest): boolean => purpose !== 'other port' && purpose !== 'sibling';

export function probePlanOf({ portState, how: { question, candidates }, requests }: PortPlan): ProbePlan {
  const first = (wanted: string, count: number) =>
    requests
      .filter(({ purpose }) => purpose === wanted)
      .slice(0, count)
      .map(({ request: { host, port } }) => ({ host, port }));
  // A mesh may accept only what was sent to a Service.
  const isOnlyByService = isExternal(portState.service) || portState.selected.some(isMeshed);
  return {
    question,
    detect:
      candidates.length > 0 ? { candidates, at: isOnlyByService ? first('service', 2) : first('pod', 2) } : undefined,
    always: requests.filter(isAlwaysSent).map(({ request }) => request),
    onFailure: requests.filter((planned) => !isAlwaysSent(planned)).map(({ request }) => request),
  };
}

export function withResults({ how, requests }: PortPlan, { protocol, always, onFailure }: PlanResults): SentRequest[] {
  const ordered = [...requests.filter(isAlwaysSent), ...requests.filter((planned) => !isAlwaysSent(planned))];
  return [...always, ...onFailure].flatMap((result, index) => {
    const planned = ordered[index] as PlannedRequest;
    return result ? { ...planned, ...result, request: { ...how.question, protocol, ...planned.request } } : [];
  });
}

export function planPort(portState: PortState, how: HowToAsk): PortPlan {
  const { service, port } = portState;
  const { name, namespace } = service.metadata;
  const host = `${name}.${namespace}.svc`;
  const dns: PlannedRequest = { purpose: 'dns', request: { protocol: 'lookup', host, port: 0, ...anyAnswer } };
  if (!port || port.protocol === 'SCTP') return { portState, how, routes: [], requests: [dns] };
  const routes = routesTo(portState);
  const address = { host: isExternal(service) ? host : (service.spec.clusterIP ?? ''), port: port.port };
  if (isExternal(service)) {
    const requests: PlannedRequest[] = [
      dns,
      { purpose: 'service', request: address },
      ...routeRequests(routes, address),
    ];
    return { portState, how, routes, requests };
  }

  const serving = readyEndpointsOf(portState).slice(0, maxEndpoints);
  const at = (endpoint: Endpoint) => ({ host: endpoint.address, port: endpoint.port ?? 0 });
  const count = how.question.protocol === 'udp' ? 3 : Math.min(Math.max(5 * serving.length, minRequests), maxRequests);
  const watchMs = 1000 * watchSeconds(portState.selected);
  // A headless Service does not map ports. Its clients connect to the Service's port on each pod's address.
  const hosts = isHeadless(service) ? serving.map(({ address }) => address) : Array<string>(count).fill(address.host);
  const requests: PlannedRequest[] = [
    ...hosts.map(
      (host, index): PlannedRequest => ({
        purpose: 'service',
        request: { host, port: port.port, delayMs: Math.round((watchMs * index) / hosts.length) },
      }),
    ),
    ...serving.map((endpoint): PlannedRequest => ({ purpose: 'pod', endpoint, request: at(endpoint) })),
    ...(how.isProbePath && how.question.path !== '/' ? serving : []).map(
      (endpoint): PlannedRequest => ({
        purpose: 'root',
        endpoint,
        request: { ...at(endpoint), ...anyAnswerAt('/'), timeout: 2 },
      }),
    ),
    ...ownPortRequests(portState),
    ...routeRequests(routes, isHeadless(service) && serving[0] ? at(serving[0]) : address),
    ...otherPortRequests(portState),
    ...siblingRequests(portState),
  ];
  // With no endpoint, every request would only wait for its timeout.
  return { portState, how, routes, requests: [dns, ...(serving.length > 0 ? requests : [])] };
}

const anyAnswerAt = (path: string) => ({ path, ...anyAnswer, onlyHttp: true });

function ownPortRequests(portState: PortState): PlannedRequest[] {
  const [own, [endpoint]] = [bypassedPort(portState)?.own, readyEndpointsOf(portState)];
  if (!own || !endpoint) return [];
  const host = endpoint.address;
  return [
    {
      purpose: 'own port',
      request: { host, port: own.containerPort, ...anyAnswer, onlyHttp: true, timeout: 2 },
    },
    { purpose: 'metrics', request: { host, port: endpoint.port ?? 0, ...anyAnswerAt('/metrics') } },
  ];
}

/** What a route answers is compared with what the Service itself answers for the same host and path. */
function routeRequests(routes: Route[], service: { host: string; port: number }): PlannedRequest[] {
  return routes.flatMap((route): PlannedRequest[] => {
    const { request } = route;
    if (!request) return [];
    const { protocol, ...rest } = request;
    const direct: PlannedRequest = { purpose: 'direct', route, request: { ...rest, ...service, onlyHttp: true } };
    return [{ purpose: 'route', route, request }, ...(isHttp(protocol) ? [direct] : [])];
  });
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
          request: {
            protocol: protocol === 'UDP' ? 'udp' : 'tcp',
            host: endpoint.address,
            port: containerPort,
            ...onlyConnects,
          },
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
          request: { protocol: 'tcp', host: other.spec.clusterIP ?? '', port: port.port, ...onlyConnects },
        }),
      ),
  );
}
