// Learns from the cluster how to ask a port.
import type { HealthProbe, Pod, ServicePort } from '../../kube/objects.ts';
import type { ProbeType, Question } from '../../workload/agent/protocol.ts';
import type { PortSettings } from './settings.ts';
import { containersOf, declaredPortsOf, isExternal, type PortState, readyEndpointsOf } from './snapshot.ts';

/** Servers that might log an HTTP request as an error or an attack. They get a connection and nothing else. */
const otherServers = {
  names:
    /(^|[-/])(postgres(ql)?|pg|psql|pgbouncer|mysql|mariadb|mssql|sql|db|database|oracle|redis|valkey|sentinel|memcached?|mongo(db)?|cql|cassandra|amqps?|rabbitmq|kafka|nats|mqtts?|stomp|zookeeper|smtps?|imaps?|pop3s?|ldaps?|ssh|s?ftp|dns|syslog|gossip|raft|serf|epmd)(-|$)/,
  ports: [
    21, 22, 25, 53, 389, 465, 587, 636, 1433, 1521, 1883, 2181, 3306, 4222, 4369, 5432, 5671, 5672, 6379, 6432, 9042,
    9092, 11211, 26379, 27017,
  ],
};

const byName: [RegExp, ProbeType][] = [
  [/(^|[-/])(https|wss|websecure)(-|$)/, 'https'],
  [/(^|[-/])(http|ws|grpc-web)(-|$)|^web$/, 'http'],
  [/(^|[-/])grpcs?(-|$)/, 'grpc'],
  [/(^|[-/])(h2c|http2)(-|$)/, 'h2c'],
  [otherServers.names, 'connect'],
  [/^tls(-|$)/, 'tls'],
];
const typeNamed = (name = ''): ProbeType | undefined =>
  byName.find(([pattern]) => pattern.test(name.toLowerCase()))?.[1];

/** What the Service itself tells its clients to speak. */
export function promisedType({ appProtocol, name, port }: ServicePort): ProbeType | undefined {
  return (
    typeNamed(appProtocol) ?? typeNamed(name) ?? (name ? undefined : ({ 80: 'http', 443: 'https' } as const)[port])
  );
}

/** The probes of the pod that go to this port, the readiness probe first. */
export function probesOf(pod: Pod | undefined, port?: number): HealthProbe[] {
  return containersOf(pod).flatMap(({ readinessProbe, livenessProbe, startupProbe, ports = [] }) =>
    [readinessProbe, livenessProbe, startupProbe].flatMap((probe) => {
      const at = probe?.httpGet?.port ?? probe?.grpc?.port ?? probe?.tcpSocket?.port;
      const number = typeof at === 'string' ? ports.find(({ name }) => name === at)?.containerPort : at;
      return probe && number === port ? probe : [];
    }),
  );
}

/** If the pods differ, as in a rollout that changes the probe, none of their probes is right for the Service. */
function commonProbe(portState: PortState): HealthProbe | undefined {
  const all = readyEndpointsOf(portState).map(({ pod, port }) =>
    probesOf(pod, port).find((each) => each.httpGet || each.grpc),
  );
  const distinct = new Set(
    all.map((probe) => JSON.stringify([probe?.httpGet?.path, probe?.httpGet?.scheme, probe?.grpc?.service])),
  );
  return distinct.size === 1 ? all[0] : undefined;
}

/** What to try, in order, on a port that is said to be of each type. */
const typesToTry: Partial<Record<ProbeType, ProbeType[]>> = {
  http: ['http', 'https', 'grpc', 'h2c', 'grpcs'],
  https: ['https', 'grpcs', 'http'],
  grpc: ['grpc', 'h2c', 'grpcs', 'https', 'http'],
  h2c: ['grpc', 'h2c', 'grpcs', 'https', 'http'],
  tls: ['tls', 'http'],
};
const forUnknownPort: ProbeType[] = ['http', 'https', 'grpcs', 'tls', 'grpc', 'h2c'];

export interface HowToAsk {
  question: Question;
  /** What the port may really speak. It is empty if that is not to be found out. */
  types: ProbeType[];
  /** Whether the path is that of the pods' own probe, and not one that the user gave. */
  isProbePath: boolean;
}

/** With `mustBeHttp`, a port that nothing is known of is expected to speak HTTP. */
export function howToAsk(portState: PortState, settings: PortSettings, mustBeHttp = false): HowToAsk {
  const { service, port = { port: 0 } } = portState;
  const probe = commonProbe(portState);
  const { httpGet, grpc, timeoutSeconds = 0 } = probe ?? {};
  const [{ pod, port: target = 0 } = {}] = readyEndpointsOf(portState);
  const containerName = declaredPortsOf(pod).find(({ containerPort }) => containerPort === target)?.name;
  const probed = grpc ? 'grpc' : httpGet && (httpGet.scheme === 'HTTPS' ? 'https' : 'http');
  const isOther = [port.port, target].some((each) => otherServers.ports.includes(each)) ? 'connect' : undefined;
  const usual = ({ 80: 'http', 8080: 'http', 443: 'https' } as const)[port.port];
  const isTcp = [port.name, port.appProtocol].some((name = '') => /^tcp(-|$)/i.test(name));
  const hinted =
    probed ??
    typeNamed(port.appProtocol) ??
    typeNamed(port.name) ??
    typeNamed(containerName) ??
    isOther ??
    (port.name ? undefined : usual) ??
    (mustBeHttp ? 'http' : isTcp || isExternal(service) ? 'connect' : undefined);

  const given = settings.protocol === 'tcp' ? 'connect' : settings.protocol;
  const type = port.protocol === 'UDP' ? 'udp' : (given ?? hinted ?? 'connect');
  const isProbePath = !settings.path && Boolean(httpGet);
  const headers = [
    ...(httpGet?.httpHeaders ?? []).map(({ name, value }) => [name, value] as const),
    ...Object.entries(settings.headers ?? {}),
  ].map(([name, value]) => [name.toLowerCase(), value]);
  const { host, ...others } = Object.fromEntries(headers);
  const { name, namespace } = service.metadata;
  const question: Question = {
    type,
    path: settings.path ?? `/${httpGet?.path?.replace(/^\//, '') ?? ''}`,
    hostHeader: typeof host === 'string' ? host : (service.spec.externalName ?? `${name}.${namespace}.svc`),
    headers: others,
    grpcService: grpc?.service,
    expectStatus: settings.status,
    expectBody: settings.body,
    seconds: settings.timeout ?? (timeoutSeconds > 10 ? Math.min(timeoutSeconds, 60) : undefined),
    certificate: settings.clientCertificate,
  };
  const types = given || type === 'udp' ? [] : hinted ? (typesToTry[hinted] ?? []) : forUnknownPort;
  return { question, types, isProbePath };
}
