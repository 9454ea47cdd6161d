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
