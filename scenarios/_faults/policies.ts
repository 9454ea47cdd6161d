import type { Fault } from 'faultdrill';
import {
  type App,
  commandsFor,
  type DrillContext,
  isKind,
  isSubset,
  type KubeObject,
  type Labels,
  lines,
  matchesSelector,
  type NetworkPolicy,
  referencesOf,
  requires,
  resolvePort,
  resolveTarget,
  type ScenarioParams,
  type Service,
  selects,
} from 'faultdrill';
import { docsAt, podsAndEndpoints } from '../_shared/hints.ts';
import type { PolicyRules } from '../_shared/policies.ts';
import { accessGuards, admitsClient, clientTimesOut, ingressPolicy, useIngressPolicies } from '../_shared/policies.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { podTemplateOf, withRestart } from './pod-template.ts';
import type { PortableFault, PortedFault } from './portable.ts';
import { otherPort, typoOf } from './typo.ts';

const policiesPage = docsAt('concepts/services-networking/network-policies');
const inPolicy = {
  level: 'advanced',
  topics: ['network-policy', 'networking'],
  target: 'workload',
  layer: 'policy',
} satisfies Partial<PortableFault>;
const dropsAreSilent =
  "A dropped packet leaves no event and no line in a log. The kubelet's probes come from the node, which is always allowed.";

/** The app's own policies that isolate the target's pods in this direction. */
function policiesOf(app: App, direction: 'Ingress' | 'Egress'): NetworkPolicy[] {
  const { labels } = healthyManifests(app).template().metadata ?? {};
  return (app.manifests.filter((object) => isKind(object, 'NetworkPolicy')) as NetworkPolicy[]).filter(
    ({ spec: { podSelector, egress, policyTypes = egress?.length ? ['Ingress', 'Egress'] : ['Ingress'] } }) =>
      policyTypes.includes(direction) && matchesSelector(podSelector, labels),
  );
}

/** Whether the policy is as the fault left it, and the player has added none. Traffic shows whether a change was enough. */
const isUntouched = (name: string, spec: object, app: App) => async (context: DrillContext) => {
  const live = await context.kube.list('NetworkPolicy');
  const isOld = ({ metadata }: KubeObject) =>
    metadata.annotations?.['kubernetes.io/description'] === review ||
    app.manifests.some((each) => isKind(each, 'NetworkPolicy') && each.metadata.name === metadata.name);
  return live.every(isOld) && isSubset(live.find(({ metadata }) => metadata.name === name)?.spec, spec);
};

const review = 'From the security review';

/** What every fault in a NetworkPolicy has. */
export const inPolicyNamed = (name: string) =>
  ({
    hop: 'network',
    culprits: [{ kind: 'NetworkPolicy', name }],
    repairs: [{ kind: 'NetworkPolicy', name: '*' }],
  }) satisfies Partial<Fault>;

interface NewPolicy {
  direction: 'ingress' | 'egress';
  /** The rules that are wrong, and those that work. */
  wrong: object[];
  right: object[];
  /** Completes the sentence "The policy …". */
  what: string;
  fix: string;
}

function newPolicyFault(app: App, params: ScenarioParams, { direction, wrong, right, what, fix }: NewPolicy) {
  const { kind, name, selector } = resolveTarget(app);
  const { kubectl, patch } = commandsFor(params, app);
  const type = direction === 'ingress' ? 'Ingress' : 'Egress';
  requires(policiesOf(app, type).length === 0, `pods that have no policy for ${direction} yet`);
  const policy = `${name}-${direction}`;
  const spec = { podSelector: { matchLabels: selector }, policyTypes: [type], [direction]: wrong };
  const metadata = { name: policy, annotations: { 'kubernetes.io/description': review } };
  return {
    ...inPolicyNamed(policy),
    repairs: [
      { kind: 'NetworkPolicy', name: '*' },
      { kind, name },
    ],
    breakManifests: (manifests) =>
      manifests.add({ apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata, spec }),
    present: isUntouched(policy, spec, app),
    symptom: `connections ${direction === 'ingress' ? 'to' : 'from'} ${name} timed out`,
    hints: [
      {
        text: `Look at the pods of ${kind} ${name} and at their Service. Note whether connections are refused, or time out.`,
        ...podsAndEndpoints(app, params),
      },
      {
        text: 'A timeout means that packets are dropped. Once a NetworkPolicy selects a pod, only the traffic that some policy lists is allowed.',
        run: `${kubectl} describe networkpolicies`,
      },
      { text: `NetworkPolicy ${policy} ${what}.` },
    ],
    fixes: [
      {
        title: fix,
        run: patch(`networkpolicy/${policy}`, [{ op: 'replace', path: `/spec/${direction}`, value: right }]),
        tradeoff:
          'The policy still closes all that the app does not need. Deleting it would end the outage, and the protection too.',
      },
    ],
    shortcuts: [],
    lesson: {
      cause: `NetworkPolicy ${policy}, which selects the pods of ${kind} ${name}, ${what}.`,
      blindSpot: dropsAreSilent,
      prevention: 'Test a new policy with one connection that must work, and one that must not.',
      docs: policiesPage,
    },
  } satisfies PortedFault;
}

/** The ports of the pod that the app's Services send to. */
function servedPorts(app: App): { port: number; protocol: string }[] {
  const template = healthyManifests(app).template();
  return (app.manifests.filter((object) => isKind(object, 'Service')) as Service[])
    .filter(({ spec }) => selects(spec.selector, template.metadata?.labels))
    .flatMap(({ spec }) => spec.ports ?? [])
    .map((each) => ({ port: resolvePort(each, template) ?? each.port, protocol: each.protocol ?? 'TCP' }))
    .filter((each, index, all) => all.findIndex((other) => isSubset(other, each)) === index);
}

export const policyWrongPort: PortableFault = {
  ...inPolicy,
  id: 'policy-wrong-port',
  make(app, params) {
    const { port, servicePort } = resolveTarget(app);
    const ports = servedPorts(app);
    const isServicePort = !ports.some((each) => each.port === servicePort);
    const wrong = isServicePort ? servicePort : otherPort(port, healthyManifests(app).template(), params.draw);
    return newPolicyFault(app, params, {
      direction: 'ingress',
      wrong: [{ ports: ports.map((each) => (each.port === port ? { ...each, port: wrong } : each)) }],
      right: [{ ports }],
      what: `allowed port ${wrong}${isServicePort ? ", which is the Service's" : ''}, but packets reach the pod on port ${port}`,
      fix: `Allow port ${port}`,
    });
  },
};

export const policyOwnNamespace: PortableFault = {
  ...inPolicy,
  id: 'policy-own-namespace',
  make(app, params) {
    const ports = servedPorts(app);
    return newPolicyFault(app, params, {
      direction: 'ingress',
      wrong: [{ from: [{ podSelector: {} }], ports }],
      right: [{ from: [{ namespaceSelector: {} }], ports }],
      what: `let in only the pods of namespace ${params.namespace}, because a podSelector alone means the policy's own namespace. Some callers are in others`,
      fix: 'Let the callers in other namespaces in',
    });
  },
};

export const policyBlocksDns: PortableFault = {
  ...inPolicy,
  id: 'policy-blocks-dns',
  topics: ['network-policy', 'dns'],
  // It shows only once the pods have lost their open connections, and the fix must then wait for them.
  layer: 'pod',
  make(app, params) {
    const { newPods, template } = podTemplateOf(app, params);
    const own = resolveTarget(app).service;
    const settings = JSON.stringify([
      template.spec,
      referencesOf(template).map(({ name }) =>
        app.manifests.filter((each) => each.metadata.name === name).map(({ data }) => data),
      ),
    ]);
    const isCalled = (object: KubeObject) =>
      isKind(object, 'Service') && object.metadata.name !== own && settings.includes(object.metadata.name);
    requires(
      app.manifests.some(isCalled) || settings.includes('.svc'),
      'a workload that calls another Service by its name',
    );
    const ports = [{ protocol: 'TCP', port: 54, endPort: 65_535 }];
    const fault = newPolicyFault(app, params, {
      direction: 'egress',
      wrong: [{ ports }],
      right: [{ ports }, { ports: ['UDP', 'TCP'].map((protocol) => ({ protocol, port: 53 })) }],
      what: 'allowed only TCP ports above 53, so the pods could not ask DNS for the address of a Service',
      fix: 'Allow DNS, and replace the pods',
    });
    return {
      ...withRestart(fault),
      hop: 'dns',
      fixes: [{ ...fault.fixes[0], run: lines(fault.fixes[0].run, newPods) }],
    };
  },
};

export const policyWrongPeer: PortableFault = {
  ...inPolicy,
  id: 'policy-wrong-peer',
  isAlone: true,
  make(app, params) {
    const { kind, name } = resolveTarget(app);
    const { kubectl, patch } = commandsFor(params, app);
    const peersOf = ({ spec }: NetworkPolicy): Labels[] =>
      (spec.ingress ?? [])
        .flatMap(({ from = [] }) => from)
        .flatMap(({ podSelector }) => (podSelector?.matchLabels ? [podSelector.matchLabels] : []));
    const policy = policiesOf(app, 'Ingress').find((each) =>
      peersOf(each).some((labels) => Object.keys(labels).length > 0),
    );
    requires(policy, 'a NetworkPolicy that names the pods which may call it');
    const broken = structuredClone(policy);
    const [key = '', value = ''] = peersOf(broken).flatMap(Object.entries<string>)[0] ?? [];
    const typo = typoOf(value, params.draw);
    for (const labels of peersOf(broken).filter((each) => each[key] === value)) labels[key] = typo;
    const title = `NetworkPolicy ${policy.metadata.name}`;
    const peers = broken.spec.ingress?.map(({ from }) => ({ from }));
    return {
      ...inPolicyNamed(policy.metadata.name),
      breakManifests: (manifests) => manifests.add(broken),
      present: isUntouched(policy.metadata.name, { ingress: peers }, app),
      symptom: `a caller of ${name} timed out`,
      hints: [
        {
          text: `Something that depends on ${kind} ${name} fails. See whether ${name} itself is healthy.`,
          ...podsAndEndpoints(app, params),
        },
        {
          text: `${name} is healthy, but a NetworkPolicy decides who may call it. Compare the callers that it lists with the labels that the pods have.`,
          run: lines(
            `${kubectl} describe networkpolicy ${policy.metadata.name}`,
            'kubectl get pods --all-namespaces --show-labels',
          ),
        },
        { text: `${title} lets in pods with the label ${key}=${typo}. The caller has ${key}=${value}.` },
      ],
      fixes: [
        {
          title: "Correct the caller's label in the policy",
          run: patch(`networkpolicy/${policy.metadata.name}`, [
            { op: 'replace', path: '/spec/ingress', value: policy.spec.ingress },
          ]),
          tradeoff: 'The right caller gets in again, and nobody else does.',
        },
      ],
      shortcuts: [],
      lesson: {
        cause: `${title} let in pods with the label ${key}=${typo}, but the caller of ${name} has ${key}=${value}.`,
        blindSpot: dropsAreSilent,
        prevention: "Test each policy from a pod that has the caller's real labels.",
        docs: policiesPage,
      },
    };
  },
};

/** The namespace denies all traffic that is not listed, and the target's policy has these rules, which keep its client out. */
export function ingressRulesFault(app: App, wrong: PolicyRules) {
  const policy = ingressPolicy(app, app.target.name, wrong);
  return {
    ...inPolicyNamed(policy.metadata.name),
    needs: ['cluster'],
    prepareManifests: (manifests) => useIngressPolicies(manifests, app),
    breakManifests: (manifests) => manifests.add(policy),
    present: async (context) => !(await admitsClient(context)),
    checks: accessGuards(app),
    symptoms: clientTimesOut,
  } satisfies Partial<Fault>;
}
