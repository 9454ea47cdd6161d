import type { Rule, RuleName, Severity } from '../finding.ts';
import { titleOf } from '../items.ts';
import { describePorts, dialledIn, isPort, type Pods } from '../pods.ts';
import { type Mapping, mappingsOf } from '../services.ts';

export const targetPorts: Rule = (graph, say) => {
  for (const service of graph.ofKind('Service')) {
    const selected = graph.behind(service);
    const servers = selected.some(({ isJob }) => !isJob) ? selected.filter(({ isJob }) => !isJob) : selected;
    for (const mapping of servers.length > 0 ? mappingsOf(service) : []) {
      const [rule, severity, message] = judge(mapping, servers) ?? [];
      if (rule && severity && message) say(rule, severity, service, mapping.field, message);
    }
  }
};

const declares = (pods: Pods, { target, protocol }: Mapping): boolean =>
  pods.ports.some((each) => isPort(each, target) && each.protocol === protocol);

function judge(mapping: Mapping, servers: Pods[]): [RuleName, Severity, string] | undefined {
  const { target, protocol, port, defaulted } = mapping;
  const sends = defaulted
    ? `Port ${port} has no targetPort, so it sends to ${port}`
    : `Port ${port} sends to ${JSON.stringify(target)}`;
  const serving = servers.find((pods) => declares(pods, mapping));
  if (serving) {
    // A pod without the name simply gets no traffic. Two copies of one workload are two environments.
    const other = servers.find((pods) => !declares(pods, mapping) && pods.item.name !== serving.item.name);
    if (typeof target === 'string' || !other) return undefined;
    const message = `${sends} on every selected pod, and ${titleOf(other.item)} declares ${describePorts(other.ports)}. Narrow the selector, or name the port.`;
    return ['target-port-undeclared', 'warning', message];
  }

  const pods = servers.find(({ ports }) => ports.length > 0) ?? (servers[0] as Pods);
  const owner = titleOf(pods.item);
  const namesake = pods.ports.find((each) => isPort(each, target));
  if (namesake) {
    const message = `${sends} over ${protocol}, but ${owner} declares that port as ${namesake.protocol}. Give both the protocol that the app speaks.`;
    return ['protocol-mismatch', 'error', message];
  }

  const likely = pods.ports.filter((each) => each.protocol === protocol);
  const [only] =
    likely.length === 1 ? likely : likely.filter(({ name }) => name !== undefined && name === mapping.name);
  const fix = only
    ? `Set targetPort to ${only.name ?? only.number}.`
    : likely.length > 0
      ? 'Set targetPort to one of those.'
      : 'Declare the port that the app listens on.';
  const message = `${sends}, but ${owner} declares ${describePorts(pods.ports)}. ${fix}`;
  if (typeof target === 'string')
    return ['target-port-unresolved', servers.some(getsSidecar) ? 'warning' : 'error', message];
  const mayListen = servers.some((each) => each.ports.length === 0 || hintsAt(each, target));
  return ['target-port-undeclared', mayListen ? 'warning' : 'error', message];
}

/** A mesh adds a container, with named ports of its own, that no manifest shows. */
function getsSidecar({ template }: Pods): boolean {
  const marks = ['labels', 'annotations'].flatMap((part) => [...template.at('metadata', part).labels]);
  return marks.some(([key, value]) => /inject/.test(key) && !/^(false|disabled)$/.test(value));
}

/** Whether a probe dials the port, or a container that declares none is told of it. */
function hintsAt({ containers }: Pods, port: number): boolean {
  const mention = new RegExp(`\\b${port}\\b`);
  return containers.some(
    (box) =>
      dialledIn(box).some((dialled) => dialled.port === port) ||
      (box.ports.length === 0 &&
        mention.test(JSON.stringify(['command', 'args', 'env'].map((key) => box.field.at(key).value)))),
  );
}
