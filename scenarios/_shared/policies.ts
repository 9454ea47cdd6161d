// The NetworkPolicies of an app whose namespace denies all traffic that is not listed.
import {
  type Addable,
  type App,
  type DrillContext,
  type Fault,
  guard,
  isKind,
  type Labels,
  liveTemplate,
  type Manifests,
  type NetworkPolicy,
  policiesAllow,
  resolveTarget,
  stillDenied,
  type Verifier,
  workloadKinds,
} from 'faultdrill';

export type PolicyRules = NonNullable<NetworkPolicy['spec']['ingress']>;

export function policy(name: string, team: string, spec: NetworkPolicy['spec']): NetworkPolicy {
  return { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata: { name, labels: { team } }, spec };
}

export const podsOf = (app: string) => ({ podSelector: { matchLabels: { app } } });
export const namespaceNamed = (name: string) => ({
  namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } },
});

export const ingressPolicy = ({ team }: App, workload: string, ingress: PolicyRules): NetworkPolicy =>
  policy(`allow-to-${workload}`, team, { ...podsOf(workload), policyTypes: ['Ingress'], ingress });

/** A tool that has no pod at the moment, and must be able to reach the target when it has one. */
export const backOffice = 'back-office';

/** Who calls each workload. Nobody in the cluster calls the one that has the NodePort. */
function callersOf({ manifests, target }: App): Record<string, string | undefined> {
  const isBookshop = manifests.some(({ metadata }) => metadata.name === 'web-nginx');
  return isBookshop
    ? { web: undefined, api: 'web', postgres: 'api', redis: 'api' }
    : { [target.client ?? '']: undefined, [target.name]: target.client };
}

/** The rule that lets these workloads reach the target's port. */
export const targetRule = ({ target }: App, ...callers: string[]): PolicyRules[number] => ({
  from: callers.map(podsOf),
  ports: [{ protocol: 'TCP', port: target.port }],
});

/** Adds a default deny, a way in for the checks, and one policy for each workload. */
export function useIngressPolicies(manifests: Manifests, app: App): void {
  const everyPod = { podSelector: { matchLabels: { team: app.team } }, policyTypes: ['Ingress'] };
  manifests.addMissing(
    policy('baseline', 'security', everyPod),
    policy('monitoring', 'platform', { ...everyPod, ingress: [{ from: [namespaceNamed('faultdrill-probe')] }] }),
    ...Object.entries(callersOf(app)).map(([name, caller]) => {
      if (!caller) return ingressPolicy(app, name, [{ ports: [{ protocol: 'TCP', port: 'http' }] }]);
      return ingressPolicy(app, name, [
        name === app.target.name ? targetRule(app, backOffice, caller) : { from: [podsOf(caller)] },
      ]);
    }),
  );
}

/** These policies can be added to an app that has none of its own, and whose only pods are the target's and its client's. */
export const fitsPolicies: Addable['fits'] = (manifests, { name, client }) => {
  const { team } = manifests.get('Service').metadata.labels ?? {};
  const own = manifests.objects.filter(({ metadata }) => metadata.labels?.team === team);
  const workloads = own.filter((object) => workloadKinds.some((kind) => isKind(object, kind)));
  return (
    client === 'storefront' &&
    workloads.every(({ metadata }) => [name, client].includes(metadata.name)) &&
    !own.some((object) => isKind(object, 'NetworkPolicy')) &&
    manifests.targetServicePort().protocol !== 'UDP'
  );
};

/** One end of a connection. */
export interface End {
  namespace: string;
  labels?: Labels;
}

/**
 * Whether the live policies of the drill's namespace let a new pod of the target take part in a connection. It is for
 * `present` only, so a rule that it cannot judge counts as allowing. Traffic decides the verdict.
 */
export async function allows(
  context: DrillContext,
  type: 'Ingress' | 'Egress',
  peer: End,
  port: number,
  protocol = 'TCP',
): Promise<boolean> {
  const [target, policies, namespace] = await Promise.all([
    liveTemplate(context),
    context.kube.list('NetworkPolicy'),
    context.kube.get('Namespace', peer.namespace),
  ]);
  const pod = { namespace: context.namespace, labels: target?.metadata?.labels };
  const other = { ...peer, namespaceLabels: namespace?.metadata.labels };
  return policiesAllow(policies as NetworkPolicy[], type, [pod, other], { port, protocol });
}

/** Whether the live policies let the client's pods reach the target's. */
export async function admitsClient(context: DrillContext): Promise<boolean> {
  const { port, client } = context.app.target;
  const labels = (await liveTemplate(context, client))?.metadata?.labels;
  return allows(context, 'Ingress', { namespace: context.namespace, labels }, port);
}

/** The guards of a fault in the target's policy: the callers that were let in still are, and no others. */
export function accessGuards(app: App): Verifier[] {
  const { service, client = '', port } = resolveTarget(app);
  const tool = { labels: { app: backOffice } };
  return [
    stillDenied([
      { who: 'any pod of the team', from: { labels: { app: 'scratch', team: app.team } }, service },
      {
        who: `a pod in another namespace that has the label app=${client}`,
        from: { namespace: 'default', labels: { app: client } },
        service,
      },
      { who: backOffice, from: tool, service, port: port + 1 },
      { who: client, from: { labels: { app: client } }, service, port: port + 1 },
    ]),
    guard('allowed', 'Callers that were let in still are', async (context) => {
      const isLetIn = await allows(context, 'Ingress', { namespace: context.namespace, ...tool }, port);
      return !isLetIn && `${backOffice} can no longer reach ${service}.`;
    }),
  ];
}

/** The checks still reach the target, and its client's connections get no answer. */
export const clientTimesOut: Fault['symptoms'] = {
  callers: ['timed out'],
  'node-port': ['timed out', 'HTTP 500', 'HTTP 504'],
  'cluster-ip': 'passes',
};
