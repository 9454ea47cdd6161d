// Keeps the teams of a shared cluster apart. Only rules for ingress can do that, because a team may change its own policies.
import { isKind } from '../../kube/kinds.ts';
import type { NetworkPolicy } from '../../kube/network-policy.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { probeLabels, senderLabel } from '../../probe/probe.ts';

/** Its value is the namespace of the team that the terminal belongs to. */
export const terminalLabel = 'faultdrill/terminal-of';
export const isolationName = 'apart-from-other-teams';

type Peers = NonNullable<NonNullable<NetworkPolicy['spec']['ingress']>[number]['from']>;

/** The team's own pods, its terminal and the probe. */
function peersOf(namespace: string, systemNamespace: string): Peers {
  const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': systemNamespace } };
  const inSystem = [probeLabels, { [terminalLabel]: namespace }];
  return [{ podSelector: {} }, ...inSystem.map((matchLabels) => ({ namespaceSelector, podSelector: { matchLabels } }))];
}

const policy = (name: string, spec: NetworkPolicy['spec']): NetworkPolicy => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'NetworkPolicy',
  metadata: { name },
  spec,
});

const ingressPoliciesIn = (objects: KubeObject[]): NetworkPolicy[] =>
  (objects.filter((object) => isKind(object, 'NetworkPolicy')) as NetworkPolicy[]).filter(
    ({ spec }) => spec.policyTypes?.includes('Ingress') ?? true,
  );

/** Nothing may connect to a terminal. */
export const terminalPolicy = policy('terminals', {
  podSelector: { matchExpressions: [{ key: terminalLabel, operator: 'Exists' }] },
  policyTypes: ['Ingress'],
});

/**
 * The policy for a team's namespace. Policies only add to what is allowed, so it leaves out the pods that a policy of
 * the scenario selects. Otherwise it would undo that policy.
 */
export function isolationPolicies(objects: KubeObject[], namespace: string, systemNamespace: string): KubeObject[] {
  const labels = ingressPoliciesIn(objects).map(({ spec }) => Object.entries(spec.podSelector?.matchLabels ?? {})[0]);
  if (labels.includes(undefined)) return [];
  const matchExpressions = [
    // The API server must reach these pods, and they answer nobody else.
    { key: senderLabel, operator: 'DoesNotExist' },
    ...labels.flatMap((label) => (label ? { key: label[0], operator: 'NotIn', values: [label[1]] } : [])),
  ];
  const ingress = [{ from: peersOf(namespace, systemNamespace) }];
  return [policy(isolationName, { podSelector: { matchExpressions }, policyTypes: ['Ingress'], ingress })];
}

/** Where a policy of the scenario lets everybody in, that then means the team's own pods, its terminal and the probe. */
export function narrowPolicies(objects: KubeObject[], namespace: string, systemNamespace: string): void {
  const isEverybody = (peer: Peers[number]) => JSON.stringify(peer) === '{"namespaceSelector":{}}';
  for (const rule of ingressPoliciesIn(objects).flatMap(({ spec }) => spec.ingress ?? []))
    if (!rule.from?.length || rule.from.some(isEverybody)) rule.from = peersOf(namespace, systemNamespace);
}
