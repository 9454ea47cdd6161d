// Which of a pod's ports is the app's own, and which are for its metrics or its administration.
import type { Pod } from '../../kube/objects.ts';
import { probesOf } from './question.ts';
import { declaredPortsOf, type PortState, portStateOf, readyEndpointsOf } from './snapshot.ts';

export const isAuxiliary = (name = ''): boolean =>
  /metric|prom|monitor|exporter|telemetry|stats|admin|debug|pprof|health|probe|status|management|actuator|jmx/.test(
    name,
  );

/** The pod's ports that this port of the Service could be meant for. Its other ports already send to the rest. */
export function freePorts({ service, port, snapshot }: PortState, pod?: Pod) {
  const taken = (service.spec.ports ?? [])
    .filter((other) => other.port !== port?.port && other.protocol === port?.protocol)
    .map((other) => readyEndpointsOf(portStateOf(snapshot, service, other))[0]?.port);
  return declaredPortsOf(pod).filter(
    ({ containerPort, protocol }) => protocol === port?.protocol && !taken.includes(containerPort),
  );
}

/** The one port among these numbers that the Service's port must be meant for. Undefined if that is not sure. */
export function meantPort(portState: PortState, pod: Pod | undefined, among: number[]) {
  const { service, port } = portState;
  const free = freePorts(portState, pod).filter(({ containerPort }) => among.includes(containerPort));
  const fitting = free.filter(
    ({ name }) => isAuxiliary(name) === isAuxiliary(port?.name) && !isAuxiliary(service.metadata.name),
  );
  const choices = [
    free.filter(({ name }) => name && name === port?.name),
    fitting.filter(({ containerPort }) => probesOf(pod, containerPort).length > 0),
    // A port with no name may be for metrics too, if the pod has others.
    fitting.filter(({ name }) => name || declaredPortsOf(pod).length === 1),
  ];
  const [only, second] = choices.find((each) => each.length > 0) ?? [];
  return second ? undefined : only;
}

/** The app's own port, if the Service sends to another one that may be for metrics. */
export function bypassedPort(portState: PortState) {
  const { service, port } = portState;
  const [{ pod, port: target } = {}] = readyEndpointsOf(portState);
  const name = declaredPortsOf(pod).find(({ containerPort }) => containerPort === target)?.name;
  const isOnPurpose = isAuxiliary(port?.name) || isAuxiliary(service.metadata.name) || probesOf(pod, target).length > 0;
  if (isOnPurpose || (name && !isAuxiliary(name))) return undefined;
  const others = declaredPortsOf(pod).flatMap(({ containerPort }) => (containerPort === target ? [] : containerPort));
  const own = meantPort(portState, pod, others);
  return own && { own, pod, targetName: name };
}
