import type { Field } from './field.ts';
import { type Graph, scopesOf } from './graph.ts';
import type { Item } from './items.ts';
import { type Pods, protocolOf, resolve } from './pods.ts';
import { requirementsOf } from './selector.ts';

export type Direction = 'ingress' | 'egress';

/** Without policyTypes, a policy always governs ingress, and egress if it has such rules. */
export function governs({ root }: Item, direction: Direction): boolean {
  const types = root.at('spec', 'policyTypes').items.map(({ text }) => text?.toLowerCase());
  return types.length > 0
    ? types.includes(direction)
    : direction === 'ingress' || root.at('spec', 'egress').items.length > 0;
}

export const rulesOf = (policy: Item, direction: Direction): Field[] =>
  governs(policy, direction) ? policy.root.at('spec', direction).items : [];

/** Whether one entry of a rule's `ports` covers this port of these pods. */
export function covers(entry: Field, pods: Pods | undefined, number: number, protocol: string): boolean {
  const { port } = entry.at('port');
  if (protocolOf(entry) !== protocol) return false;
  if (port === undefined) return true;
  if (typeof port === 'string') return pods !== undefined && resolve(pods, port, protocol) === number;
  return number >= port && number <= Number(entry.at('endPort').port ?? port);
}

export function admits(rule: Field, pods: Pods | undefined, number: number, protocol: string): boolean {
  const entries = rule.at('ports').items;
  return entries.length === 0 || entries.some((entry) => covers(entry, pods, number, protocol));
}

/** The pods, among these objects, whose ports a rule's `ports` speak of. */
export function destinationsOf(graph: Graph, policy: Item, direction: Direction, rule: Field): Pods[] {
  if (direction === 'ingress') return graph.under(policy);
  return rule.at('to').items.flatMap((peer) => {
    const selector = requirementsOf(peer.at('podSelector'));
    const namespace = peer.at('namespaceSelector', 'matchLabels', 'kubernetes.io/metadata.name').text;
    const isKnown = namespace !== undefined || peer.at('namespaceSelector').value === undefined;
    return selector.length > 0 && isKnown ? graph.select(selector, scopesOf(namespace ?? policy.namespace)) : [];
  });
}
