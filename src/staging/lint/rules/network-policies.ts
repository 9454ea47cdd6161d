import type { AddFinding, Rule } from '../finding.ts';
import type { Field } from '../model/field.ts';
import type { Graph } from '../model/graph.ts';
import { configuredPorts, probedPorts } from '../model/listening.ts';
import { lazy } from '../model/lookup.ts';
import { type Manifest, titleOf } from '../model/manifest.ts';
import { allowsPort, appliesTo, type Direction, destinationsOf, rulesOf } from '../model/network-policy.ts';
import { servicePortsOf } from '../model/service.ts';
import { describePorts, matchesPort, protocolOf, resolvePort, valuesOf, type Workload } from '../model/workload.ts';
import { referencesIn } from '../references/collect.ts';

/** The workload's ports that Services send traffic to. */
function servedBy(graph: Graph, workload: Workload) {
  return graph.servicesOf(workload).flatMap((service) =>
    servicePortsOf(service).flatMap(({ name, port, target, protocol }) => {
      const number = resolvePort(workload, target, protocol);
      return number ? [{ service, name, port, number, protocol }] : [];
    }),
  );
}

/** Policies are additive, so a port is open if any rule of any policy on the pods allows it. */
function isOpen(
  graph: Graph,
  selected: Workload[],
  direction: Direction,
  workload: Workload,
  number: number,
  protocol: string,
): boolean {
  return selected.every((each) =>
    graph
      .policiesOf(each)
      .some((policy) => rulesOf(policy, direction).some((rule) => allowsPort(rule, workload, number, protocol))),
  );
}

export const policyPorts: Rule = (graph, report) => {
  const explained = new Set<Workload>();
  for (const policy of graph.ofKind('NetworkPolicy')) {
    for (const direction of ['ingress', 'egress'] as const) {
      for (const rule of rulesOf(policy, direction)) {
        const destinations = destinationsOf(graph, policy, direction, rule);
        for (const entry of rule.at('ports').items) {
          const affected = checkPortEntry(graph, policy, direction, entry, destinations, report);
          if (affected) explained.add(affected);
        }
      }
    }
  }
  for (const workload of graph.workloads) {
    const policies = graph.policiesOf(workload).filter((policy) => appliesTo(policy, 'ingress'));
    const policy = policies.find((each) => rulesOf(each, 'ingress').length > 0) ?? policies[0];
    if (!policy || workload.isJob || explained.has(workload)) continue;
    // A port for metrics is often closed on purpose, until someone scrapes it.
    const blocked = servedBy(graph, workload).find(
      ({ service, name, number, protocol }) =>
        !/metric|monitor|health/.test(`${service.name} ${name}`) &&
        !isOpen(graph, [workload], 'ingress', workload, number, protocol),
    );
    if (!blocked) continue;
    const message = `No policy in these files allows ${blocked.number}/${blocked.protocol} on ${titleOf(workload.manifest)}, where ${titleOf(blocked.service)} sends traffic. Add a rule for that port.`;
    report('policy-port', 'warning', policy, policy.root.at('spec', 'ingress'), message, [blocked.protocol]);
  }
};

/** Checks one entry of a rule's `ports`. If it reports a finding, it returns the affected workload. */
function checkPortEntry(
  graph: Graph,
  policy: Manifest,
  direction: Direction,
  entry: Field,
  destinations: Workload[],
  report: AddFinding,
): Workload | undefined {
  const [at, protocol, [first]] = [entry.at('port'), protocolOf(entry), destinations];
  const { port } = at;
  if (!first || port === undefined || entry.at('endPort').port) return undefined;
  if (destinations.some(({ ports }) => ports.some((each) => matchesPort(each, port) && each.protocol === protocol)))
    return undefined;
  if (
    destinations.some((workload) =>
      servedBy(graph, workload).some((each) => each.number === port && each.protocol === protocol),
    )
  )
    return undefined;

  for (const workload of destinations) {
    const selected = direction === 'ingress' ? [workload] : graph.selectedByPolicy(policy);
    const mistaken = servedBy(graph, workload).find(
      (each) =>
        each.port === port &&
        each.protocol === protocol &&
        !isOpen(graph, selected, direction, workload, each.number, protocol),
    );
    if (!mistaken) continue;
    const message = `It allows ${port}, the port of ${titleOf(mistaken.service)}. A NetworkPolicy applies to the pod's port, not to the Service's port. Allow ${mistaken.number}.`;
    report('policy-port', 'error', policy, at, message);
    return workload;
  }
  const mayListen = (each: Workload) =>
    typeof port === 'number' &&
    (each.ports.length === 0 || probedPorts(each).includes(port) || configuredPorts(graph)(each).has(port));
  // A spare port in a policy does no harm, as long as the pods can be reached at all.
  const isReached = (each: Workload) =>
    each.ports.some(({ number, protocol }) =>
      isOpen(
        graph,
        direction === 'ingress' ? [each] : graph.selectedByPolicy(policy),
        direction,
        each,
        number,
        protocol,
      ),
    );
  if (destinations.some(mayListen) || destinations.some(isReached)) return undefined;
  const message = `It allows ${port}/${protocol}, but ${titleOf(first.manifest)} declares ${describePorts(first.ports)}. Allow a declared port.`;
  report('policy-port', 'warning', policy, at, message, [protocol, ...valuesOf(first.ports)]);
  return first;
}

export const policyDns: Rule = (graph, report) => {
  const reported = new Set<Manifest>();
  const callers = lazy(() => new Set(referencesIn(graph).flatMap(({ from, isAddress }) => (isAddress ? from : []))));
  for (const workload of graph.workloads) {
    const policies = graph.policiesOf(workload).filter((policy) => appliesTo(policy, 'egress'));
    const policy = policies.find((each) => rulesOf(each, 'egress').length > 0) ?? policies[0];
    if (!policy || reported.has(policy) || policies.some((each) => allowsDns(graph, each))) continue;
    // Pods that may call nobody need no names, unless their settings show that they try.
    if (rulesOf(policy, 'egress').length === 0 && !callers().has(workload.manifest)) continue;
    reported.add(policy);
    const message = `It restricts egress from ${titleOf(workload.manifest)}, and no policy in these files allows traffic to the cluster's DNS, so names will not resolve. Allow port 53, UDP and TCP, to the namespace with the label kubernetes.io/metadata.name: kube-system.`;
    report('policy-blocks-dns', 'warning', policy, policy.root.at('spec', 'egress'), message);
  }
};

function allowsDns(graph: Graph, policy: Manifest): boolean {
  return rulesOf(policy, 'egress').some((rule) => {
    const peers = rule.at('to').items;
    // OpenShift's DNS pods listen on 5353.
    const hasPort =
      [53, 5353].some((port) => allowsPort(rule, undefined, port, 'UDP')) ||
      rule.at('ports').items.some((entry) => entry.at('port').port === 'dns');
    return hasPort && (peers.length === 0 || peers.some((peer) => mayBeDns(graph, policy, peer)));
  });
}

function mayBeDns(graph: Graph, { namespace }: Manifest, peer: Field): boolean {
  if (peer.at('ipBlock').value) return true;
  if (peer.at('namespaceSelector').value === undefined) return namespace === 'kube-system';
  const [namespaceLabels, podLabels] = ['namespaceSelector', 'podSelector'].map(
    (key) => peer.at(key, 'matchLabels').labels,
  );
  // kube-system has only the label with its name, unless the input gives it more.
  const [own] = graph.named('Namespace', undefined, 'kube-system');
  const isInvented = ([key, value]: [string, string]) =>
    value === 'kube-system' && key !== 'kubernetes.io/metadata.name' && !own?.root.at('metadata', 'labels').has(key);
  if ([...(namespaceLabels ?? [])].some(isInvented)) return false;
  const name = namespaceLabels?.get('kubernetes.io/metadata.name') ?? 'kube-system';
  return /kube-system|dns/.test(name) && (!podLabels?.size || /dns/.test([...podLabels].join()));
}
