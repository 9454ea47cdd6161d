import type { Field } from './field.ts';
import type { Graph } from './graph.ts';
import type { Item } from './items.ts';

export const rules = {
  'target-port-undeclared': "A Service's numeric or defaulted targetPort is not a port that its pods declare",
  'target-port-unresolved': "A Service's targetPort is a name that its pods do not declare",
  'quoted-port': 'A port number is in quotes',
  'protocol-mismatch': "A Service's protocol is not that of the container's port",
  'selector-no-match': 'A selector matches no pod',
  'selector-other-namespace': "A Service's selector matches only pods in another namespace",
  'selector-catches-job': "A Service's selector also matches a job's pods",
  'misspelt-key': 'A key is one slip away from a real one',
  malformed: 'A value has a shape that Kubernetes does not accept there',
  'probe-port': 'A probe or hook dials a port that its container does not declare',
  'ingress-backend': 'An Ingress or route names a Service or port that is not there',
  'policy-port': 'A NetworkPolicy does not admit the port that the pods serve on',
  'policy-blocks-dns': 'A NetworkPolicy leaves pods without DNS',
  'fsgroup-hostpath': 'fsGroup is relied on for a hostPath, to which it does not apply',
};
export type RuleName = keyof typeof rules;

/** An error is certain, or a targetPort outside a declared list. A warning may be fine. */
export type Severity = 'error' | 'warning';

export interface Finding {
  rule: RuleName;
  severity: Severity;
  kind: string;
  namespace: string | null;
  name: string;
  file: string;
  line: number;
  /** What is wrong, and then the fix. */
  message: string;
}

export type Say = (rule: RuleName, severity: Severity, item: Item, at: Field, message: string) => void;
export type Rule = (graph: Graph, say: Say) => void;
