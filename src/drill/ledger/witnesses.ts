// Finds the connections that a change to the NetworkPolicies, or to the labels that they select, may have opened or
// closed. The healthy app may never have run, so what it allowed is worked out from its manifests.

import { labelSelector } from '../../api/commands.ts';
import { podTemplateIn } from '../../api/target.ts';
import { isKind, keyOf } from '../../kube/kinds.ts';
import type { NetworkPolicy, PolicyDestination, PolicyEnd } from '../../kube/network-policy.ts';
import { matchesSelector, policiesAllow } from '../../kube/network-policy.ts';
import type { KubeObject, Labels } from '../../kube/objects.ts';

/** The objects that decide who may reach what, at one time. Each one that has a namespace names it. */
type State = KubeObject[];

export interface Caller extends Pick<PolicyEnd, 'namespace'> {
  who: string;
  labels: Labels;
  /** Set if it stands for the pods of this workload, whose labels may differ between two states. */
  workload?: KubeObject;
  /** Set if it is no pod, but an address in a range that a policy names. */
  address?: string;
}

export interface Witness {
  caller: Caller;
  workload: KubeObject;
  to: PolicyDestination & { address: string };
  /** What both the healthy app and the outage said of it. It is predicted to be the opposite now. */
  wasAllowed: boolean;
}

const policiesIn = (state: State) => state.filter((object) => isKind(object, 'NetworkPolicy')) as NetworkPolicy[];

const labelsOf = (workload: KubeObject): Labels => podTemplateIn(workload)?.metadata?.labels ?? {};

function namespaceLabels(name: string, states: State[]): Labels {
  const found = states.flat().find((object) => isKind(object, 'Namespace') && object.metadata.name === name);
  return { ...found?.metadata.labels, 'kubernetes.io/metadata.name': name };
}

/** The pods of the app, a stranger in each namespace, and a pod for each peer that a policy names. */
function callersIn(workloads: KubeObject[], states: State[]): Caller[] {
  const homes = [...new Set(workloads.map(({ metadata }) => metadata.namespace ?? ''))];
  const namespaces = states.flat().flatMap((object) => (isKind(object, 'Namespace') ? object.metadata.name : []));
  const named = states.flatMap(policiesIn).flatMap(({ metadata, spec }) =>
    (spec.ingress ?? [])
      .flatMap(({ from = [] }) => from)
      .flatMap(({ podSelector, namespaceSelector }) => {
        const isMatched = (name: string) => matchesSelector(namespaceSelector, namespaceLabels(name, states));
        const namespace = namespaceSelector ? ['default', ...namespaces].find(isMatched) : metadata.namespace;
        // A workload that the peer selects is a caller already.
        const isWorkloads = workloads.some(
          (each) => each.metadata.namespace === namespace && matchesSelector(podSelector, labelsOf(each)),
        );
        return namespace && !isWorkloads ? { namespace, labels: podSelector?.matchLabels ?? {} } : [];
      }),
  );
  const ranges = states
    .flatMap(policiesIn)
    .flatMap(({ spec }) => spec.ingress ?? [])
    .flatMap(({ from = [] }) => from.flatMap(({ ipBlock }) => ipBlock?.cidr ?? []));
  const strangers = [...homes, 'default'].map((namespace) => ({ namespace, labels: {} }));
  const others = new Map([...strangers, ...named].map((each) => [JSON.stringify(each), each]));
  return [
    ...workloads.map((workload) => ({
      ...{ who: `the pods of ${workload.metadata.name}`, workload },
      ...{ namespace: workload.metadata.namespace ?? '', labels: labelsOf(workload) },
    })),
    ...[...others.values()].map(({ namespace, labels }) => ({
      ...{ namespace, labels },
      who: `a pod in namespace ${namespace}${Object.keys(labels).length > 0 ? ` with ${labelSelector(labels)}` : ''}`,
    })),
    ...[...new Set(ranges)].map((range) => ({ who: range, namespace: '', labels: {}, address: range.split('/')[0] })),
  ];
}

/** `listeners` has each port that a running pod offers. `workloads` are the app's, as they are now. */
export function witnessesOf(
  states: [healthy: State, outage: State, now: State],
  workloads: KubeObject[],
  listeners: Pick<Witness, 'workload' | 'to'>[],
): Witness[] {
  const judges = states.map((state) => {
    const [policies, byKey] = [policiesIn(state), new Map(state.map((object) => [keyOf(object), object]))];
    const known = new Map<string, Labels>();
    const endOf = (namespace: string, labels: Labels, workload: KubeObject | undefined, address: string): PolicyEnd => {
      known.set(namespace, known.get(namespace) ?? namespaceLabels(namespace, [state, ...states]));
      const version = workload && byKey.get(keyOf(workload));
      return {
        namespace,
        address,
        namespaceLabels: known.get(namespace),
        labels: version ? labelsOf(version) : labels,
      };
    };
    return (caller: Caller, { workload, to }: (typeof listeners)[number]) => {
      // The caller has no address yet. It will be in the same range as the pod's.
      const from = endOf(caller.namespace, caller.labels, caller.workload, to.address);
      const pod = endOf(workload.metadata.namespace ?? '', labelsOf(workload), workload, to.address);
      if (caller.address)
        return policiesAllow(policies, 'Ingress', [pod, { namespace: '', address: caller.address }], to);
      return policiesAllow(policies, 'Ingress', [pod, from], to) && policiesAllow(policies, 'Egress', [from, pod], to);
    };
  });
  return callersIn(workloads, states).flatMap((caller) =>
    listeners.flatMap((listener) => {
      const [healthy = true, outage, now] = judges.map((allows) => allows(caller, listener));
      return healthy === outage && now !== healthy ? { caller, ...listener, wasAllowed: healthy } : [];
    }),
  );
}
