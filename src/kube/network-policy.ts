import { BlockList, isIPv6 } from 'node:net';
import type { KubeObject, Labels } from './objects.ts';

/** A selector with `matchLabels` and `matchExpressions`. An empty one matches everything. */
export interface LabelSelector {
  /** Labels that must all be there, with these values. */
  matchLabels?: Labels;
  /** Conditions that must all hold. The operator is `In`, `NotIn`, `Exists` or `DoesNotExist`. */
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

export interface PolicyPeer {
  podSelector?: LabelSelector;
  namespaceSelector?: LabelSelector;
  ipBlock?: { cidr: string; except?: string[] };
}

export interface PolicyPort {
  protocol?: string;
  port?: number | string;
  endPort?: number;
}

export interface PolicyRule {
  from?: PolicyPeer[];
  to?: PolicyPeer[];
  ports?: PolicyPort[];
}

/** A NetworkPolicy, with the fields that decide which traffic it allows. */
export interface NetworkPolicy extends KubeObject {
  /** The API server fills in `policyTypes`. */
  spec: { podSelector?: LabelSelector; policyTypes?: string[]; ingress?: PolicyRule[]; egress?: PolicyRule[] };
}

/** Whether an object with these labels matches the selector. */
export function matchesSelector(
  { matchLabels = {}, matchExpressions = [] }: LabelSelector = {},
  labels: Labels = {},
): boolean {
  const holds = ({ key, operator, values = [] }: (typeof matchExpressions)[number]) => {
    const has = Object.hasOwn(labels, key) && (operator.endsWith('In') ? values.includes(labels[key] ?? '') : true);
    return has === ['In', 'Exists'].includes(operator);
  };
  return Object.entries(matchLabels).every(([key, value]) => labels[key] === value) && matchExpressions.every(holds);
}

/** A pod, as a policy sees it. */
export interface PolicyEnd {
  /** The name of its namespace. It is empty for an address outside the cluster, which no selector matches. */
  namespace: string;
  /** The labels of that namespace. */
  namespaceLabels?: Labels;
  /** The pod's own labels. */
  labels?: Labels;
  /** Without it, every `ipBlock` counts as matching. */
  address?: string;
}

/** The port that a connection is made to. */
export interface PolicyDestination {
  /** The number on the pod. */
  port: number;
  /** It is TCP if it is left out. */
  protocol?: string;
  /** The container's name for it. Without one, every named port counts as matching. */
  name?: string;
}

function isInBlock(address: string, { cidr, except = [] }: NonNullable<PolicyPeer['ipBlock']>): boolean {
  const has = (range: string) => {
    const [[start = '', bits], list] = [range.split('/'), new BlockList()];
    list.addSubnet(start, Number(bits), isIPv6(start) ? 'ipv6' : 'ipv4');
    return list.check(address, isIPv6(address) ? 'ipv6' : 'ipv4');
  };
  return has(cidr) && !except.some(has);
}

/** Whether these policies let `pod` accept a connection from `peer` (Ingress), or open one to it (Egress). */
export function policiesAllow(
  policies: NetworkPolicy[],
  type: 'Ingress' | 'Egress',
  [pod, peer]: [PolicyEnd, PolicyEnd],
  { port, protocol = 'TCP', name }: PolicyDestination,
): boolean {
  const selecting = policies.filter(
    ({ metadata, spec: { podSelector, egress, policyTypes = egress?.length ? ['Ingress', 'Egress'] : ['Ingress'] } }) =>
      (metadata.namespace ?? pod.namespace) === pod.namespace &&
      policyTypes.includes(type) &&
      matchesSelector(podSelector, pod.labels),
  );
  const isPeer = ({ ipBlock, podSelector, namespaceSelector }: PolicyPeer) =>
    ipBlock
      ? peer.address === undefined || isInBlock(peer.address, ipBlock)
      : peer.namespace !== '' &&
        matchesSelector(podSelector, peer.labels) &&
        (namespaceSelector
          ? matchesSelector(namespaceSelector, peer.namespaceLabels)
          : peer.namespace === pod.namespace);
  const isPort = ({ port: first, endPort, protocol: other = 'TCP' }: PolicyPort) =>
    other === protocol &&
    (typeof first === 'string'
      ? (name ?? first) === first
      : first === undefined || (port >= first && port <= (endPort ?? first)));
  const matches = ({ from, to, ports = [] }: PolicyRule) =>
    (!(from ?? to)?.length || (from ?? to)?.some(isPeer)) && (ports.length === 0 || ports.some(isPort));
  const rules = selecting.flatMap(({ spec }) => (type === 'Ingress' ? spec.ingress : spec.egress) ?? []);
  return selecting.length === 0 || rules.some(matches);
}
