import type { Rule, RuleName, Severity } from '../finding.ts';
import type { Graph } from '../model/graph.ts';
import { configuredPorts, probedPorts } from '../model/listening.ts';
import { titleOf } from '../model/manifest.ts';
import { isHeadlessManifest, type ServicePort, servicePortsOf } from '../model/service.ts';
import { describePorts, matchesPort, valuesOf, type Workload } from '../model/workload.ts';

export const targetPorts: Rule = (graph, report) => {
  for (const service of graph.ofKind('Service')) {
    const selected = graph.selectedByService(service);
    const servers = selected.some(({ isJob }) => !isJob) ? selected.filter(({ isJob }) => !isJob) : selected;
    const servicePorts = servers.length > 0 ? servicePortsOf(service) : [];
    const reachesSome = servicePorts.some((each) => servers.some((workload) => listens(graph, workload, each)));
    for (const servicePort of servicePorts) {
      const [rule, severity, message] = checkTargetPort(graph, servicePort, servers, reachesSome) ?? [];
      // A headless Service often lists a port only because its clients want one, and sends nothing to it.
      const isForNames = isHeadlessManifest(service) && servicePort.defaulted && rule === 'target-port-undeclared';
      const compared = [servicePort.target, servicePort.protocol, ...servers.flatMap(({ ports }) => valuesOf(ports))];
      if (rule && severity && message)
        report(rule, isForNames ? 'warning' : severity, service, servicePort.field, message, compared);
    }
  }
};

const declares = (workload: Workload, { target, protocol }: ServicePort): boolean =>
  workload.ports.some((each) => matchesPort(each, target) && each.protocol === protocol);

function listens(graph: Graph, workload: Workload, servicePort: ServicePort): boolean {
  const { target } = servicePort;
  if (declares(workload, servicePort)) return true;
  if (typeof target === 'string' || workload.ports.some(({ number }) => number === target)) return false;
  return probedPorts(workload).includes(target) || configuredPorts(graph)(workload).has(target);
}

function checkTargetPort(
  graph: Graph,
  servicePort: ServicePort,
  servers: Workload[],
  reachesSome: boolean,
): [RuleName, Severity, string] | undefined {
  const { target, protocol, port, defaulted } = servicePort;
  const sends = defaulted
    ? `Port ${port} has no targetPort, so it sends to ${port}`
    : `Port ${port} sends to ${JSON.stringify(target)}`;
  const serving = servers.find((workload) => listens(graph, workload, servicePort));
  if (serving) {
    // With a named targetPort, a pod that lacks the name gets no traffic, which is harmless. Two workloads with the
    // same name are treated as two environments of one app.
    const other = servers.find(
      (workload) => !listens(graph, workload, servicePort) && workload.manifest.name !== serving.manifest.name,
    );
    if (typeof target === 'string' || !other) return undefined;
    const message = `${sends} on every selected pod, and ${titleOf(other.manifest)} declares ${describePorts(other.ports)}. Narrow the selector, or name the port.`;
    return ['target-port-undeclared', 'warning', message];
  }

  const workload = servers.find(({ ports }) => ports.length > 0) ?? (servers[0] as Workload);
  const owner = titleOf(workload.manifest);
  const sameName = workload.ports.find((each) => matchesPort(each, target));
  if (sameName) {
    const message = `${sends} over ${protocol}, but ${owner} declares that port as ${sameName.protocol}. Give both the protocol that the app uses.`;
    return ['protocol-mismatch', 'error', message];
  }

  if (typeof target === 'number' && workload.ports.length === 0) {
    // Pods that declare no port may listen anywhere. Only a sign of another port is a reason to doubt this one.
    const others = [...new Set([...probedPorts(workload), ...configuredPorts(graph)(workload)])];
    if (reachesSome || others.length === 0) return undefined;
    const message = `${sends}. ${owner} declares no port, but its probes or settings use ${others.slice(0, 8).join(', ')}. Set targetPort to the port that the app listens on.`;
    return ['target-port-undeclared', 'warning', message];
  }

  const likely = workload.ports.filter((each) => each.protocol === protocol);
  const [only] =
    likely.length === 1 ? likely : likely.filter(({ name }) => name !== undefined && name === servicePort.name);
  const fix = only
    ? `Set targetPort to ${only.name ?? only.number}.`
    : likely.length > 0
      ? 'Set targetPort to one of those.'
      : 'Declare the port that the app listens on.';
  const message = `${sends}, but ${owner} declares ${describePorts(workload.ports)}. ${fix}`;
  if (typeof target === 'string')
    return ['target-port-unresolved', servers.some(hasInjectedSidecar) ? 'warning' : 'error', message];
  // If another port of the Service is right, this one may be a second port that the image opens by itself.
  const mayListen = reachesSome || servers.some((each) => each.ports.length === 0);
  return ['target-port-undeclared', mayListen ? 'warning' : 'error', message];
}

/** A service mesh injects a container with its own named ports, which are in no manifest. */
function hasInjectedSidecar({ template }: Workload): boolean {
  const entries = ['labels', 'annotations'].flatMap((part) => [...template.at('metadata', part).labels]);
  return entries.some(([key, value]) => /inject/.test(key) && !/^(false|disabled)$/.test(value));
}
