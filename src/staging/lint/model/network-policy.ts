import type { Field } from './field.ts';
import { type Graph, scopesOf } from './graph.ts';
import type { Manifest } from './manifest.ts';
import { requirementsOf } from './selector.ts';
import { protocolOf, resolvePort, type Workload } from './workload.ts';

export type Direction = 'ingress' | 'egress';

/** Without policyTypes, a policy always applies to ingress. It applies to egress only if it has egress rules. */
export function appliesTo({ root }: Manifest, direction: Direction): boolean {
  const types = root.at('spec', 'policyTypes').items.map(({ text }) => text?.toLowerCase());
  return types.length > 0
    ? types.includes(direction)
    : direction === 'ingress' || root.at('spec', 'egress').items.length > 0;
}

export const rulesOf = (policy: Manifest, direction: Direction): Field[] =>
  appliesTo(policy, direction) ? policy.root.at('spec', direction).items : [];

/** Whether one entry of a rule's `ports` covers this port of the workload. */
export function coversPort(entry: Field, workload: Workload | undefined, number: number, protocol: string): boolean {
  const { port } = entry.at('port');
  if (protocolOf(entry) !== protocol) return false;
  if (port === undefined) return true;
  if (typeof port === 'string') return workload !== undefined && resolvePort(workload, port, protocol) === number;
  return number >= port && number <= Number(entry.at('endPort').port ?? port);
}

export function allowsPort(rule: Field, workload: Workload | undefined, number: number, protocol: string): boolean {
  const entries = rule.at('ports').items;
  return entries.length === 0 || entries.some((entry) => coversPort(entry, workload, number, protocol));
}

/** The known workloads that receive the traffic which a rule allows. */
export function destinationsOf(graph: Graph, policy: Manifest, direction: Direction, rule: Field): Workload[] {
  if (direction === 'ingress') return graph.selectedByPolicy(policy);
  return rule.at('to').items.flatMap((peer) => {
    const selector = requirementsOf(peer.at('podSelector'));
    const namespace = peer.at('namespaceSelector', 'matchLabels', 'kubernetes.io/metadata.name').text;
    const isKnown = namespace !== undefined || peer.at('namespaceSelector').value === undefined;
    return selector.length > 0 && isKnown ? graph.select(selector, scopesOf(namespace ?? policy.namespace)) : [];
  });
}
