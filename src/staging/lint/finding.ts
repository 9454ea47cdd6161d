import type { Field } from './model/field.ts';
import type { Graph } from './model/graph.ts';
import type { Manifest } from './model/manifest.ts';

export const rules = {
  'target-port-undeclared': "A Service's numeric or defaulted targetPort is not a port that its pods declare",
  'target-port-unresolved': "A Service's targetPort is a name that its pods do not declare",
  'quoted-port': 'A port number is in quotes',
  'protocol-mismatch': "A Service's protocol is not that of the container's port",
  'selector-no-match': 'A selector matches no pod',
  'selector-other-namespace': "A Service's selector matches only pods in another namespace",
  'selector-catches-job': "A Service's selector also matches a job's pods",
  'misspelt-key': 'A key looks like a typo of a real field',
  malformed: 'A value has a type or form that Kubernetes does not accept in that field',
  'probe-port': 'A probe or hook connects to a port that its container does not declare',
  'ingress-backend': 'An Ingress or route names a Service or port that does not exist',
  'policy-port': 'A NetworkPolicy does not allow the port that the pods serve on',
  'policy-blocks-dns': 'A NetworkPolicy blocks DNS for the pods that it selects',
  'fsgroup-hostpath': 'A pod relies on fsGroup for a hostPath volume, but fsGroup does not apply to hostPath',
};
export type RuleName = keyof typeof rules;

/** An error is a certain mistake, or a targetPort that is not among the declared ports. A warning may be harmless. */
export type Severity = 'error' | 'warning';

export interface Finding {
  rule: RuleName;
  severity: Severity;
  kind: string;
  namespace: string | null;
  name: string;
  file: string;
  line: number;
  /** The problem, followed by the fix. */
  message: string;
}

export type Report = (rule: RuleName, severity: Severity, manifest: Manifest, at: Field, message: string) => void;
export type Rule = (graph: Graph, report: Report) => void;
