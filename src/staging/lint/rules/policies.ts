import type { Field } from '../field.ts';
import type { Rule, Say } from '../finding.ts';
import type { Graph } from '../graph.ts';
import { type Item, titleOf } from '../items.ts';
import { describePorts, isPort, type Pods, protocolOf, resolve } from '../pods.ts';
import { admits, type Direction, destinationsOf, governs, rulesOf } from '../policies.ts';
import { mappingsOf } from '../services.ts';

/** The ports that Services send to on these pods. */
function servedBy(graph: Graph, pods: Pods) {
  return graph.servicesOf(pods).flatMap((service) =>
    mappingsOf(service).flatMap(({ port, target, protocol }) => {
      const number = resolve(pods, target, protocol);
      return number ? [{ service, port, number, protocol }] : [];
    }),
  );
}

/** Policies add up, so a port is open if any rule of any policy on the pods admits it. */
function isOpen(
  graph: Graph,
  guarded: Pods[],
  direction: Direction,
  pods: Pods,
  number: number,
  protocol: string,
): boolean {
  return guarded.every((each) =>
    graph
      .policiesOf(each)
      .some((policy) => rulesOf(policy, direction).some((rule) => admits(rule, pods, number, protocol))),
  );
}

export const policyPorts: Rule = (graph, say) => {
  const explained = new Set<Pods>();
  for (const policy of graph.ofKind('NetworkPolicy')) {
    for (const direction of ['ingress', 'egress'] as const) {
      for (const rule of rulesOf(policy, direction)) {
        const destinations = destinationsOf(graph, policy, direction, rule);
        for (const entry of rule.at('ports').items) {
          const wronged = judgeEntry(graph, policy, direction, entry, destinations, say);
          if (wronged) explained.add(wronged);
        }
      }
    }
  }
  for (const pods of graph.pods) {
    const guards = graph.policiesOf(pods).filter((policy) => governs(policy, 'ingress'));
    const policy = guards.find((each) => rulesOf(each, 'ingress').length > 0) ?? guards[0];
    if (!policy || pods.isJob || explained.has(pods)) continue;
    const shut = servedBy(graph, pods).find(
      ({ number, protocol }) => !isOpen(graph, [pods], 'ingress', pods, number, protocol),
    );
    if (!shut) continue;
    const message = `No policy in these files admits ${shut.number}/${shut.protocol} on ${titleOf(pods.item)}, where ${titleOf(shut.service)} sends. Add a rule for that port.`;
    say('policy-port', 'warning', policy, policy.root.at('spec', 'ingress'), message);
  }
};

/** Returns the pods that it found the entry wrong for. */
function judgeEntry(
  graph: Graph,
  policy: Item,
  direction: Direction,
  entry: Field,
  destinations: Pods[],
  say: Say,
): Pods | undefined {
  const [at, protocol, [first]] = [entry.at('port'), protocolOf(entry), destinations];
  const { port } = at;
  if (!first || port === undefined || entry.at('endPort').port) return undefined;
  if (destinations.some(({ ports }) => ports.some((each) => isPort(each, port) && each.protocol === protocol)))
    return undefined;
  if (
    destinations.some((pods) =>
      servedBy(graph, pods).some((each) => each.number === port && each.protocol === protocol),
    )
  )
    return undefined;

  for (const pods of destinations) {
    const guarded = direction === 'ingress' ? [pods] : graph.under(policy);
    const mistaken = servedBy(graph, pods).find(
      (each) =>
        each.port === port &&
        each.protocol === protocol &&
        !isOpen(graph, guarded, direction, pods, each.number, protocol),
    );
    if (!mistaken) continue;
    const message = `It admits ${port}, the port of ${titleOf(mistaken.service)}. A policy sees the pod's port, after the Service has mapped it. Admit ${mistaken.number}.`;
    say('policy-port', 'error', policy, at, message);
    return pods;
  }
  if (typeof port === 'number' && destinations.some(({ ports }) => ports.length === 0)) return undefined;
  const message = `It admits ${port}/${protocol}, but ${titleOf(first.item)} declares ${describePorts(first.ports)}. Admit a declared port.`;
  say('policy-port', 'warning', policy, at, message);
  return first;
}

export const policyDns: Rule = (graph, say) => {
  const reported = new Set<Item>();
  for (const pods of graph.pods) {
    const guards = graph.policiesOf(pods).filter((policy) => governs(policy, 'egress'));
    const policy = guards.find((each) => rulesOf(each, 'egress').length > 0) ?? guards[0];
    if (!policy || reported.has(policy) || guards.some(allowsDns)) continue;
    reported.add(policy);
    const message = `It limits what ${titleOf(pods.item)} may reach, and no policy in these files lets it reach the cluster's DNS, so no name will resolve. Allow port 53, UDP and TCP, to kube-system.`;
    say('policy-blocks-dns', 'warning', policy, policy.root.at('spec', 'egress'), message);
  }
};

function allowsDns(policy: Item): boolean {
  return rulesOf(policy, 'egress').some((rule) => {
    const peers = rule.at('to').items;
    // OpenShift's DNS pods listen on 5353.
    const hasPort =
      [53, 5353].some((port) => admits(rule, undefined, port, 'UDP')) ||
      rule.at('ports').items.some((entry) => entry.at('port').port === 'dns');
    return hasPort && (peers.length === 0 || peers.some((peer) => mayBeDns(policy, peer)));
  });
}

function mayBeDns({ namespace }: Item, peer: Field): boolean {
  if (peer.at('ipBlock').value) return true;
  if (peer.at('namespaceSelector').value === undefined) return namespace === 'kube-system';
  const [where, which] = ['namespaceSelector', 'podSelector'].map((key) => peer.at(key, 'matchLabels').labels);
  const name = where?.get('kubernetes.io/metadata.name') ?? 'kube-system';
  return /kube-system|dns/.test(name) && (!which?.size || /dns/.test([...which].join()));
}
