// Learns from the cluster how to ask a port.
import type { HealthProbe, Pod, ServicePort } from '../../kube/objects.ts';
import { anyProtocol } from '../../traffic/detect.ts';
import { isHttp, protocolAt, protocolNamed, protocols } from '../../traffic/protocols.ts';
import type { Question } from '../../traffic/question.ts';
import type { ProtocolName } from '../../traffic/request.ts';
import type { CheckSetting } from '../../traffic/schema.ts';
import type { PortSettings } from './settings.ts';
import { containersOf, declaredPortsOf, isExternal, type PortState, readyEndpointsOf } from './snapshot.ts';

/** What the Service itself tells its clients to speak. */
export function promisedProtocol({ appProtocol, name, port }: ServicePort): ProtocolName | undefined {
  return (
    protocolNamed(appProtocol) ??
    protocolNamed(name) ??
    (name ? undefined : ({ 80: 'http', 443: 'https' } as const)[port])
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

export function probeHeadersOf(portState: PortState): Record<string, string> | undefined {
  const headers = commonProbe(portState)?.httpGet?.httpHeaders?.map(({ name, value }) => [name, value]);
  return headers && Object.fromEntries(headers);
}

export interface HowToAsk {
  question: Question;
  /** What the port may really speak. It is empty if that is not to be found out. */
  candidates: ProtocolName[];
  /** Whether the path is that of the pods' own probe, and not one that the user gave. */
  isProbePath: boolean;
}

/** What the port's probe, names and numbers say that it speaks. */
function hintedProtocol(portState: PortState, { httpGet, grpc }: HealthProbe = {}): ProtocolName | undefined {
  if (grpc || httpGet) return grpc ? 'grpc' : httpGet?.scheme === 'HTTPS' ? 'https' : 'http';
  const { port = { port: 0 } } = portState;
  const [{ pod, port: target = 0 } = {}] = readyEndpointsOf(portState);
  const containerName = declaredPortsOf(pod).find(({ containerPort }) => containerPort === target)?.name;
  const named = protocolNamed(port.appProtocol) ?? protocolNamed(port.name) ?? protocolNamed(containerName);
  // A name such as `db` says less than the number does.
  if (named && named !== 'tcp') return named;
  const usual = port.name ? undefined : ({ 80: 'http', 8080: 'http', 443: 'https' } as const)[port.port];
  return protocolAt(port.port, target) ?? named ?? usual;
}

/** With `mustBeHttp`, a port that nothing is known of is expected to speak HTTP. */
export function howToAsk(
  portState: PortState,
  { skip: _skip, ...settings }: PortSettings,
  mustBeHttp = false,
): HowToAsk {
  const { service, port = { port: 0 } } = portState;
  const probe = commonProbe(portState);
  const { httpGet, grpc, timeoutSeconds = 0 } = probe ?? {};
  const isTcp = [port.name, port.appProtocol].some((name = '') => /^tcp(-|$)/i.test(name)) || isExternal(service);
  const hinted = hintedProtocol(portState, probe) ?? (mustBeHttp ? 'http' : isTcp ? 'tcp' : undefined);
  const given = port.protocol === 'UDP' ? 'udp' : (settings.protocol ?? (settings.send ? 'tcp' : undefined));
  // A pattern that was written for a server's greeting would not match its answer to a question of ours.
  const protocol = given ?? (settings.body && protocols[hinted ?? 'tcp'].ports ? 'tcp' : hinted);

  const headers = Object.entries({ ...probeHeadersOf(portState), ...settings.headers }).map(([name, value]) => [
    name.toLowerCase(),
    value,
  ]);
  const { host, ...others } = Object.fromEntries(headers);
  const { name, namespace } = service.metadata;
  const question: Question = {
    timeout: timeoutSeconds > 10 ? Math.min(timeoutSeconds, 60) : undefined,
    path: pathOf(httpGet?.path),
    ...settings,
    protocol: protocol ?? 'tcp',
    hostHeader: typeof host === 'string' ? host : (service.spec.externalName ?? `${name}.${namespace}.svc`),
    headers: others,
    grpcService: grpc?.service,
  };
  const candidates = given ? [] : hinted ? (protocols[question.protocol].mayBe ?? []) : anyProtocol;
  return { question, candidates, isProbePath: !settings.path && Boolean(httpGet) };
}

/** As the kubelet does, this encodes what a request line cannot hold, and leaves what is encoded already. */
const pathOf = (probed = ''): string => `/${probed.replace(/^\//, '').replace(/[^!-~]/gu, encodeURIComponent)}`;

/** A question from `checks` is asked exactly as a drill asks it, so that both judge the app alike. */
export function howToAskAsListed({ service: _service, port: _port, ...question }: CheckSetting): HowToAsk {
  const ofHttp = isHttp(question.protocol) && {
    path: question.path ?? '/',
    status: question.status ?? Array.from({ length: 100 }, (_status, index) => 200 + index),
  };
  return { question: { ...question, ...ofHttp }, candidates: [], isProbePath: false };
}
