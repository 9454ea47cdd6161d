// Judges the NodePort, the LoadBalancer, Ingresses and Gateway API routes.
import { matchesSelector } from '../../kube/network-policy.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { describeOutcomes, failuresIn, type PortEvidence, sentFor, spokenProtocol, wasConnected } from './evidence.ts';
import { type Diagnosis, failing, type Hop } from './result.ts';
import { backendsTo, type Route } from './routes.ts';
import { isExternal, type PortState } from './snapshot.ts';

export const hopOf = ({ kind }: KubeObject): Route['hop'] => (kind === 'Ingress' ? 'ingress' : 'gateway');

/** Reports a rule that names a port which the Service does not have. */
export function diagnoseBackends(portState: PortState): Diagnosis | undefined {
  const ports = portState.service.spec.ports ?? [];
  const wrong = backendsTo(portState).find(
    ({ backend }) => !ports.some(({ port, name }) => backend.port === port || backend.port === name),
  );
  if (!wrong || isExternal(portState.service)) return undefined;
  const { object, backend } = wrong;
  return failing(
    'ingress-backend',
    hopOf(object),
    `${object.kind} ${object.metadata.name} sends ${backend.route} to port ${backend.port}, which the Service does not have.`,
    `Give the ${object.kind} the Service's port (${ports.map(({ port }) => port).join(', ')}), not the container's.`,
  );
}

export type RouteResult = Pick<Hop, 'status' | 'detail'>;

export function judgeRoute(evidence: PortEvidence, route: Route): RouteResult {
  const result = (status: Hop['status'], why: string) => ({ status, detail: `${route.title}: ${why}` });
  if (route.refusal) return result('fail', `the Gateway does not accept it (${route.refusal})`);
  const [sent, direct] = (['route', 'direct'] as const).map((purpose) =>
    sentFor(evidence.results, purpose).find((each) => each.route === route),
  );
  if (!sent) return result('skipped', route.untried ?? 'no request was sent');
  const seen = describeOutcomes([sent]);
  if (!sent.ok && failuresIn([sent]).length === 0) return result('skipped', 'it gave no reply over UDP');
  if (!wasConnected(sent) && sent.outcome !== 'refused') {
    if (route.mayBeOutOfReach) return result('skipped', `the probe cannot reach its address (${seen})`);
    if (isIsolated(evidence.before)) return result('skipped', `a NetworkPolicy may keep the probe from it (${seen})`);
  }
  if (!sent.request.hostHeader?.endsWith('.svc') && sent.status) {
    // A controller that speaks gRPC or TLS to the pods cannot pass this request on, whatever their state is.
    if (!direct && sent.status >= 400 && !['http', 'https', 'tcp'].includes(spokenProtocol(evidence) ?? ''))
      return result('skipped', `it gives ${seen} for plain HTTP, which the pods do not speak`);
    const usual = direct?.status;
    if (usual === sent.status) return result('pass', `${seen}, as the Service itself gives`);
    if (sent.status === 404 && usual && usual < 400 && !route.mayRewrite)
      return result('fail', `${seen} for ${sent.request.path}, where the Service itself gives HTTP ${usual}`);
    // A redirect to HTTPS or to a login comes from the controller, whatever status the Service is expected to give.
    if (sent.status < 500 && sent.status >= 300) return result('pass', seen);
  }
  return result(sent.ok ? 'pass' : 'fail', seen);
}

/** Traffic through a node has the node's address, which a policy for pods does not allow. */
const isIsolated = ({ snapshot, selected }: PortState): boolean =>
  snapshot.policies.some(({ spec }) =>
    selected.some(({ metadata }) => matchesSelector(spec.podSelector, metadata.labels)),
  );

const advice: Record<Route['hop'], string> = {
  'node-port': "Check kube-proxy and the firewall on that node, and the Service's externalTrafficPolicy.",
  'load-balancer': "Check the load balancer and its health checks, and the Service's externalTrafficPolicy.",
  ingress:
    "Read the Ingress controller's log. Check the Ingress's class, and whether a NetworkPolicy lets the controller in.",
  gateway: "Read the route's status and the Gateway's log. Check whether a NetworkPolicy lets the Gateway in.",
};

export function diagnoseRoutes(evidence: PortEvidence): Diagnosis | undefined {
  for (const route of evidence.routes) {
    const { status, detail } = judgeRoute(evidence, route);
    if (status === 'fail')
      return failing(
        'route',
        route.hop,
        `The Service answers inside the cluster, but not through ${detail}.`,
        advice[route.hop],
      );
  }
  return undefined;
}
