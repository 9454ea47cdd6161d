import type { Rule, RuleName, Severity } from '../finding.ts';
import { titleOf } from '../model/manifest.ts';
import { type ServicePort, servicePortsOf } from '../model/service.ts';
import { describePorts, handlerPortsOf, matchesPort, type Workload } from '../model/workload.ts';

export const targetPorts: Rule = (graph, report) => {
  for (const service of graph.ofKind('Service')) {
    const selected = graph.selectedByService(service);
    const servers = selected.some(({ isJob }) => !isJob) ? selected.filter(({ isJob }) => !isJob) : selected;
    for (const servicePort of servers.length > 0 ? servicePortsOf(service) : []) {
      const [rule, severity, message] = checkTargetPort(servicePort, servers) ?? [];
      if (rule && severity && message) report(rule, severity, service, servicePort.field, message);
    }
  }
};

const declares = (workload: Workload, { target, protocol }: ServicePort): boolean =>
  workload.ports.some((each) => matchesPort(each, target) && each.protocol === protocol);

function checkTargetPort(servicePort: ServicePort, servers: Workload[]): [RuleName, Severity, string] | undefined {
  const { target, protocol, port, defaulted } = servicePort;
  const sends = defaulted
    ? `Port ${port} has no targetPort, so it sends to ${port}`
    : `Port ${port} sends to ${JSON.stringify(target)}`;
  const serving = servers.find((workload) => declares(workload, servicePort));
  if (serving) {
    // With a named targetPort, a pod that lacks the name gets no traffic, which is harmless. Two workloads with the
    // same name are treated as two environments of one app.
    const other = servers.find(
      (workload) => !declares(workload, servicePort) && workload.manifest.name !== serving.manifest.name,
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
  const mayListen = servers.some((each) => each.ports.length === 0 || mentionsPort(each, target));
  return ['target-port-undeclared', mayListen ? 'warning' : 'error', message];
}

/** A service mesh injects a container with its own named ports, which are in no manifest. */
function hasInjectedSidecar({ template }: Workload): boolean {
  const entries = ['labels', 'annotations'].flatMap((part) => [...template.at('metadata', part).labels]);
  return entries.some(([key, value]) => /inject/.test(key) && !/^(false|disabled)$/.test(value));
}

/** Whether a probe uses the port, or a container with no declared ports has it in its command, args or env. */
function mentionsPort({ containers }: Workload, port: number): boolean {
  const mention = new RegExp(`\\b${port}\\b`);
  return containers.some(
    (container) =>
      handlerPortsOf(container).some((handlerPorts) => handlerPorts.port === port) ||
      (container.ports.length === 0 &&
        mention.test(JSON.stringify(['command', 'args', 'env'].map((key) => container.field.at(key).value)))),
  );
}
