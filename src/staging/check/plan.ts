import type { Pod, ServicePort } from '../../kube/objects.ts';
import type { Errand, Heard, Knock, Manner, Outcomes } from '../../workload/agent/protocol.ts';
import { asItems } from '../lint/cluster.ts';
import { backendsOf } from '../lint/services.ts';
import { declaredIn, type Endpoint, isExternal, isHeadless, type Route, routeOf, servingIn } from './route.ts';

export interface Asking {
  path?: string;
  expectStatus?: number[];
}

/** How many endpoints of one port are dialled directly. */
export const mostEndpoints = 100;
const [fewestRequests, mostRequests] = [10, 60];

/** One request, and why it is sent. */
export interface Step {
  for: 'dns' | 'service' | 'pod' | 'other port' | 'sibling' | 'node-port' | 'ingress';
  knock: Knock;
  endpoint?: Endpoint;
  /** The sibling Service, or the Ingress. */
  via?: string;
}
export type Result = Step & Heard;

const always = (step: Step): boolean => ['dns', 'service', 'pod'].includes(step.for);

export function errandOf(steps: Step[]): Errand {
  return {
    always: steps.filter(always).map(({ knock }) => knock),
    onFailure: steps.filter((step) => !always(step)).map(({ knock }) => knock),
  };
}

export function resultsOf(steps: Step[], outcomes: Outcomes): Result[] {
  const ordered = [...steps.filter(always), ...steps.filter((step) => !always(step))];
  return [...outcomes.always, ...outcomes.onFailure].map((heard, index) => ({ ...(ordered[index] as Step), ...heard }));
}

/** HTTP is spoken only where the port says so. To anything else, a request could be noise in its log. */
export function mannerOf({ name = '', appProtocol, port, protocol }: ServicePort): Manner {
  if (protocol === 'UDP') return 'udp';
  const said = appProtocol ?? (name || { 80: 'http', 8080: 'http', 443: 'https' }[port] || '');
  if (/(^|-)https(-|$)/.test(said)) return 'https';
  return /(^|-)http(-|$)|^web$/.test(said) ? 'http' : 'connect';
}

/** With `insist`, HTTP is spoken whatever the port is called. */
export function stepsOf(route: Route, { path = '/', expectStatus }: Asking, insist: boolean): Step[] {
  const { service, port } = route;
  const { name, namespace } = service.metadata;
  const authority = service.spec.externalName ?? `${name}.${namespace}.svc`;
  const dns: Step = { for: 'dns', knock: { manner: 'lookup', host: `${name}.${namespace}.svc`, port: 0 } };
  if (!port || port.protocol === 'SCTP') return [dns];
  const usual = mannerOf(port);
  const manner = usual === 'connect' && insist ? 'http' : usual;
  const to = (host: string, number: number): Knock => ({ manner, host, port: number, path, authority, expectStatus });
  if (isExternal(service)) return [dns, { for: 'service', knock: to(dns.knock.host, port.port) }];

  const serving = servingIn(route).slice(0, mostEndpoints);
  const count = manner === 'udp' ? 3 : Math.min(Math.max(5 * serving.length, fewestRequests), mostRequests);
  const watchMs = 1000 * watchSeconds(route.selected);
  // Nothing maps a headless Service's port: its clients dial that very port on each address.
  const hosts = isHeadless(service)
    ? serving.map(({ address }) => address)
    : Array<string>(count).fill(service.spec.clusterIP ?? '');
  return [
    dns,
    ...hosts.map(
      (host, index): Step => ({
        for: 'service',
        knock: { ...to(host, port.port), afterMs: Math.round((watchMs * index) / hosts.length) },
      }),
    ),
    ...serving.map((endpoint): Step => ({ for: 'pod', endpoint, knock: to(endpoint.address, endpoint.port ?? 0) })),
    ...otherPorts(route),
    ...siblings(route),
    ...outerHops(route, to),
  ];
}

/** A pod that has just crashed after a short life may be in a brief good spell, so it is watched for longer than that. */
function watchSeconds(pods: Pod[]): number {
  const lives = pods
    .flatMap(({ status }) => status?.containerStatuses ?? [])
    .flatMap(({ lastState, state }) => {
      const { startedAt = '', finishedAt = '' } = lastState?.terminated ?? {};
      const life = (Date.parse(finishedAt) - Date.parse(startedAt)) / 1000;
      const sinceStart = (Date.now() - Date.parse(state?.running?.startedAt ?? '')) / 1000;
      return life < 20 && sinceStart < 60 ? [life + 4] : [];
    });
  return Math.max(0, ...lives);
}

function otherPorts({ endpoints, port }: Route): Step[] {
  return endpoints.slice(0, 3).flatMap((endpoint) =>
    declaredIn(endpoint.pod)
      .filter(
        ({ containerPort, protocol }) =>
          protocol !== 'SCTP' && (containerPort !== endpoint.port || protocol !== port?.protocol),
      )
      .slice(0, 12)
      .map(
        ({ containerPort, protocol }): Step => ({
          for: 'other port',
          endpoint,
          knock: { manner: protocol === 'UDP' ? 'udp' : 'connect', host: endpoint.address, port: containerPort },
        }),
      ),
  );
}

/** Another Service on the same pods is a control experiment. */
function siblings({ service, around, endpoints }: Route): Step[] {
  const ours = new Set(endpoints.map(({ address }) => address));
  const sharing = new Set(
    around.slices
      .filter((slice) => slice.endpoints?.some(({ addresses }) => ours.has(addresses[0] ?? '')))
      .map(({ metadata }) => metadata.labels?.['kubernetes.io/service-name']),
  );
  const others = around.services.filter(
    (other) => other !== service && sharing.has(other.metadata.name) && !isHeadless(other) && !isExternal(other),
  );
  return others.slice(0, 4).flatMap((other) =>
    (other.spec.ports ?? [])
      .filter(({ protocol }) => protocol === 'TCP')
      .slice(0, 4)
      .map(
        (port): Step => ({
          for: 'sibling',
          via: other.metadata.name,
          endpoint: servingIn(routeOf(around, other, port))[0],
          knock: { manner: 'connect', host: other.spec.clusterIP ?? '', port: port.port },
        }),
      ),
  );
}

/** The Ingress rules that name this Service. */
export function ingressRulesOf({ service, around }: Route) {
  return (around.ingresses ?? []).flatMap((ingress) =>
    asItems([ingress])
      .flatMap(backendsOf)
      .filter((backend) => backend.service === service.metadata.name)
      .map((backend) => ({ ingress, backend })),
  );
}

function outerHops(route: Route, to: (host: string, port: number) => Knock): Step[] {
  const { port, endpoints, around } = route;
  // A node with one of its pods, so that externalTrafficPolicy: Local is no obstacle.
  const node = [...endpoints.map(({ pod }) => pod), ...around.pods].find((pod) => pod?.status?.hostIP)?.status?.hostIP;
  const nodePort: Step[] = port?.nodePort && node ? [{ for: 'node-port', knock: to(node, port.nodePort) }] : [];
  const ours = ingressRulesOf(route).filter(
    ({ backend }) => backend.port === port?.port || backend.port === port?.name,
  );
  const ingresses = ours.slice(0, 3).flatMap(({ ingress, backend }): Step[] => {
    const [{ ip, hostname } = {}] = ingress.status?.loadBalancer?.ingress ?? [];
    const [host, [, authority = '', path] = []] = [
      ip ?? hostname,
      /^([^/]*)(\/[\w./~-]*)/.exec(backend.route) ?? undefined,
    ];
    const manner = 'tls' in ingress.spec ? 'https' : 'http';
    return host
      ? [
          {
            for: 'ingress',
            via: ingress.metadata.name,
            knock: {
              manner,
              host,
              port: manner === 'https' ? 443 : 80,
              path,
              authority: authority.replace('*', 'any'),
            },
          },
        ]
      : [];
  });
  return [...nodePort, ...ingresses];
}
