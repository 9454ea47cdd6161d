import type { Field } from './model/field.ts';
import type { Graph } from './model/graph.ts';
import type { Manifest } from './model/manifest.ts';

/** What each rule finds, and the usual fix. */
export const rules = {
  'target-port-undeclared': [
    "A Service's numeric or defaulted targetPort is not a port that its pods declare, probe or configure",
    'Set targetPort to the port that the app listens on.',
  ],
  'target-port-unresolved': [
    "A Service's targetPort is a name that its pods do not declare",
    "Use the name of one of the containers' ports.",
  ],
  'quoted-port': ['A port number is in quotes', 'Remove the quotes.'],
  'invalid-ports': [
    'A list of ports is one that the API server refuses',
    'Give each port a valid name and number of its own.',
  ],
  'protocol-mismatch': [
    "A Service's protocol is not that of the container's port",
    'Give both the protocol that the app uses.',
  ],
  'selector-no-match': ['A selector narrowly misses what it is meant for', 'Make the selector and the labels match.'],
  'selector-other-namespace': [
    'A selector matches only in another namespace',
    'Put both objects in one namespace, or select the other namespace.',
  ],
  'selector-catches-job': [
    "A Service's selector also matches a job's pods",
    "Give the job's pods labels of their own.",
  ],
  'misspelt-key': ['A key looks like a typo of a real field', 'Correct the key.'],
  malformed: [
    'A value has a type or form that Kubernetes does not accept in that field',
    'Write the value as the message says.',
  ],
  'unfilled-variable': ['A variable was never filled in', 'Lint the output of the tool that fills it in.'],
  'probe-port': [
    'A probe or hook connects to a port that its container does not declare',
    "Use one of the container's own ports.",
  ],
  'ingress-backend': [
    'An Ingress or route names a Service or port that does not exist',
    "Name the Service, and the Service's own port.",
  ],
  'route-not-accepted': [
    "No listener of a Gateway takes a route's namespace or host names",
    "Change the listener's allowedRoutes or hostname.",
  ],
  'missing-object': [
    'A reference names an object that is missing, and the input has one very like it',
    'Correct the name, the kind or the namespace.',
  ],
  'missing-key': ['A reference names a key that its ConfigMap or Secret lacks', 'Correct the key, or add it.'],
  'missing-port': [
    'A URL, a webhook or a monitor names a port that its target lacks',
    "Use one of the target's own ports.",
  ],
  'missing-part': [
    'A reference names a volume, listener, subset or route that does not exist',
    'Correct the name, or add what it names.',
  ],
  'policy-port': [
    'A NetworkPolicy does not allow the port that the pods serve on',
    "Allow the pod's port, and not the Service's.",
  ],
  'policy-blocks-dns': [
    'A NetworkPolicy blocks DNS for the pods that it selects',
    'Allow port 53, UDP and TCP, to kube-system.',
  ],
  'fsgroup-hostpath': [
    'A pod relies on fsGroup for a hostPath volume, but fsGroup does not apply to hostPath',
    'Run chown on the volume in an init container.',
  ],
} as const;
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

/** `compared` are the values that disagree with the one at `at`, or with each other. */
export type AddFinding = (
  rule: RuleName,
  severity: Severity,
  manifest: Manifest,
  at: Field,
  message: string,
  compared?: unknown[],
) => void;
export type Rule = (graph: Graph, report: AddFinding) => void;
