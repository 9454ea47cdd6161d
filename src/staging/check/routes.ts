// The ways into a Service from outside the cluster, and the request that tests each.
import type { Ingress, KubeObject } from '../../kube/objects.ts';
import type { RequestInPlan } from '../../workload/agent/messages.ts';
import { toManifests } from '../lint/input/cluster.ts';
import { Field } from '../lint/model/field.ts';
import { type Backend, backendsOf } from '../lint/model/service.ts';
import type { HopName } from './result.ts';
import type { NamespaceSnapshot, PortState } from './snapshot.ts';

export interface Route {
  hop: Extract<HopName, 'node-port' | 'load-balancer' | 'ingress' | 'gateway'>;
  /** Such as "Ingress shop (shop.example.com/pay)". */
  title: string;
  request?: RequestInPlan;
  /** Why there is no request. */
  untried?: string;
  /** What the objects show to be wrong. */
  refusal?: string;
  /** Set if a request that gets no connection proves nothing, because pods may have no way to that address. */
  mayBeOutOfReach?: boolean;
  /** Set if the Service may get another path than the one that is sent. */
  mayRewrite?: boolean;
}

/** Takes back what a port's question sends and expects. */
export const onlyConnects = { send: '', body: '' };
/** These are empty, and not undefined, because JSON must carry them to the probe. */
export const anyAnswer: Pick<RequestInPlan, 'status' | 'body'> = { status: [], body: '' };

/** Of each kind, this many are tried for one port. */
const mostRoutes = 10;

export function routesTo(portState: PortState): Route[] {
  const routes = [nodePorts, loadBalancers, ingresses, gateways].flatMap((find) => find(portState));
  const counts = new Map<string, number>();
  return [...new Map(routes.map((route) => [route.title, route])).values()].map((route) => {
    const count = (counts.get(route.hop) ?? 0) + 1;
    counts.set(route.hop, count);
    return count > mostRoutes ? { ...route, request: undefined, untried: `only ${mostRoutes} are tried` } : route;
  });
}

function nodePorts({ port, endpoints }: PortState): Route[] {
  if (!port?.nodePort) return [];
  // With externalTrafficPolicy: Local, only a node that runs one of the pods answers.
  const nodes = [...new Set(endpoints.flatMap(({ ready, pod }) => (ready && pod?.status?.hostIP) || []))].slice(0, 3);
  const { nodePort } = port;
  if (nodes.length === 0)
    return [{ hop: 'node-port', title: `NodePort ${nodePort}`, untried: 'no node runs its pods' }];
  return nodes.map((host) => ({
    hop: 'node-port',
    title: `NodePort ${host}:${nodePort}`,
    request: { host, port: nodePort },
  }));
}

function loadBalancers({ service, port }: PortState): Route[] {
  const { type, externalIPs = [], loadBalancerSourceRanges = [] } = service.spec;
  const entries = new Field(service).all('status.loadBalancer.ingress.*');
  if (!port) return [];
  const to = (host: string, mayBeOutOfReach: boolean): Route => ({
    hop: 'load-balancer',
    title: `${externalIPs.includes(host) ? 'External IP' : 'LoadBalancer'} ${host}:${port.port}`,
    // A load balancer outside the cluster may end TLS by itself, so only the connection is tested.
    request: {
      host,
      port: port.port,
      ...(mayBeOutOfReach && port.protocol === 'TCP' && { protocol: 'tcp', ...onlyConnects }),
    },
    mayBeOutOfReach,
  });
  const routes = entries.map((entry) => {
    const ip = entry.at('ip').text;
    const isOutside = !ip || entry.at('ipMode').text === 'Proxy';
    return to(ip ?? entry.at('hostname').text ?? '', isOutside || loadBalancerSourceRanges.length > 0);
  });
  if (type === 'LoadBalancer' && entries.length === 0)
    routes.push({ hop: 'load-balancer', title: 'LoadBalancer', untried: 'it has no address' });
  return [...routes, ...externalIPs.map((host) => to(host, false))];
}

const cache = new WeakMap<KubeObject[], { object: KubeObject; backend: Backend }[]>();

/** Every backend of the namespace's Ingresses and Gateway API routes. */
export function backendsIn({ routes, namespace }: NamespaceSnapshot): { object: KubeObject; backend: Backend }[] {
  const all =
    cache.get(routes) ??
    routes.flatMap((object) =>
      toManifests([object])
        .flatMap(backendsOf)
        .filter((backend) => backend.namespace === namespace)
        .map((backend) => ({ object, backend })),
    );
  cache.set(routes, all);
  return all;
}

export const backendsTo = ({ snapshot, service }: PortState) =>
  backendsIn(snapshot).filter(({ backend }) => backend.service === service.metadata.name);

const backendsToPort = (portState: PortState) =>
  backendsTo(portState).filter(({ backend }) => [portState.port?.port, portState.port?.name].includes(backend.port));

/** A wildcard stands for any one word. */
const anyHost = (host: string): string => host.replace('*', 'any');

/** The rule's own settings do not apply to the path of a route. */
const forPath = (path: string): Partial<RequestInPlan> => (path === '/' ? {} : { path, ...anyAnswer });

function ingresses(portState: PortState): Route[] {
  return backendsToPort(portState).flatMap(({ object, backend }): Route[] => {
    if (object.kind !== 'Ingress') return [];
    const { metadata, spec, status } = object as Ingress;
    const route = {
      hop: 'ingress',
      title: `Ingress ${metadata.name} (${backend.route})`,
      mayBeOutOfReach: true,
    } as const;
    const [{ ip, hostname } = {}] = status?.loadBalancer?.ingress ?? [];
    const host = ip ?? hostname;
    if (!host) return [{ ...route, untried: 'it has no address' }];
    const [, ruleHost = '', path = '/', pattern] = /^([^/]*)(\/[\w./~-]*)(.*)/.exec(backend.route) ?? [];
    const usesTls = spec.tls?.some(
      ({ hosts }) => !hosts?.length || hosts.some((each) => ruleHost.endsWith(each.replace('*', ''))),
    );
    const keys = Object.keys(metadata.annotations ?? {}).join();
    const request: RequestInPlan = {
      ...{ host, port: usesTls ? 443 : 80, protocol: usesTls ? 'https' : 'http' },
      ...{ hostHeader: anyHost(ruleHost), ...forPath(path) },
    };
    // The AWS controller has its ports in an annotation, and a canary gets only some of the requests.
    if (/listen-ports|canary|ssl-passthrough/.test(keys))
      return [{ ...route, untried: 'its annotations change how it is reached' }];
    return [{ ...route, request, mayRewrite: Boolean(pattern) || /rewrite|middleware|strip|snippet/.test(keys) }];
  });
}

function gateways(portState: PortState): Route[] {
  const { snapshot } = portState;
  return backendsToPort(portState).flatMap(({ object, backend }) => {
    const root = new Field(object);
    const parents = root.all('spec.parentRefs.*').filter((each) => (each.at('kind').text ?? 'Gateway') === 'Gateway');
    return parents.map((parent): Route => {
      const name = parent.at('name').text;
      const title = `${object.kind} ${object.metadata.name} (through Gateway ${name})`;
      const route = { hop: 'gateway', title, mayBeOutOfReach: true } as const;
      const refused = root
        .all('status.parents.*')
        .filter((each) =>
          ['name', 'sectionName'].every((key) => each.at('parentRef', key).text === parent.at(key).text),
        )
        .flatMap((each) => each.all('conditions.*'))
        .find((each) => each.at('type').text === 'Accepted' && each.at('status').text === 'False');
      if (refused) return { ...route, refusal: `${refused.at('reason').text}: ${refused.at('message').text ?? ''}` };
      const gateway = snapshot.gateways.get(`${parent.at('namespace').text ?? snapshot.namespace}/${name}`);
      return { ...route, ...throughGateway(root, backend.rule ?? root, parent, new Field(gateway)) };
    });
  });
}

const listenerProtocols: Record<string, string[]> = {
  HTTPRoute: ['HTTP', 'HTTPS'],
  GRPCRoute: ['HTTP', 'HTTPS'],
  TCPRoute: ['TCP', 'TLS'],
  TLSRoute: ['TLS'],
};

function throughGateway(route: Field, rule: Field, parent: Field, gateway: Field): Partial<Route> {
  if (!gateway.value) return { untried: 'the Gateway does not exist, or you may not get it' };
  const [kind = '', host] = [route.at('kind').text, gateway.all('status.addresses.*.value')[0]?.text];
  const hosts = route.all('spec.hostnames.*').map(({ text = '' }) => anyHost(text));
  const hostFor = (listener: Field) => {
    const own = listener.at('hostname').text ?? '';
    return hosts.length === 0 ? anyHost(own) : hosts.find((each) => each.endsWith(own.replace('*', '')));
  };
  const listener = gateway
    .all('spec.listeners.*')
    .filter((each) => (parent.at('sectionName').text ?? each.at('name').text) === each.at('name').text)
    .filter((each) => (parent.at('port').text ?? each.at('port').text) === each.at('port').text)
    .find((each) => listenerProtocols[kind]?.includes(each.at('protocol').text ?? '') && hostFor(each) !== undefined);
  if (!host || !listener)
    return { untried: host ? 'no listener of the Gateway fits it' : 'the Gateway has no address' };

  const [address, isSecure] = [
    { host, port: Number(listener.at('port').value) },
    listener.at('protocol').text === 'HTTPS',
  ];
  const request = { ...address, hostHeader: hostFor(listener) };
  if (kind === 'GRPCRoute') return { request: { ...request, protocol: isSecure ? 'grpcs' : 'grpc' } };
  if (kind !== 'HTTPRoute') return { request: { ...request, protocol: kind === 'TLSRoute' ? 'tls' : 'tcp' } };
  const matches = rule.at('matches').items;
  const match = matches.find(
    (each) => each.keys.join() === 'path' && each.at('path', 'type').text !== 'RegularExpression',
  );
  if (matches.length > 0 && !match) return { untried: 'it matches on more than a plain path' };
  return {
    request: { ...request, protocol: isSecure ? 'https' : 'http', ...forPath(match?.at('path', 'value').text ?? '/') },
    mayRewrite: rule.has('filters'),
  };
}
