// What can be told from the API server alone, with no request sent.
import { isReady, type Pod } from '../../kube/objects.ts';
import { asItems } from '../lint/cluster.ts';
import { Graph, selectorOf } from '../lint/graph.ts';
import { nearMisses } from '../lint/near-miss.ts';
import { describeSelector } from '../lint/selector.ts';
import { ingressRulesOf } from './plan.ts';
import { type Diagnosis, failing } from './result.ts';
import { declaredIn, isExternal, type Route, servingIn } from './route.ts';

/** Why nothing is behind the port, if nothing is. */
export function whyUnserved(route: Route): Diagnosis | undefined {
  const { service, port, selected, endpoints } = route;
  if (isExternal(service) || (port ? servingIn(route) : endpoints.filter(({ ready }) => ready)).length > 0)
    return undefined;
  if (Object.keys(service.spec.selector ?? {}).length === 0) {
    return failing(
      'no-endpoints',
      'endpoints',
      'The Service has no selector, and no EndpointSlice gives it a ready address for this port.',
      "Add a selector, or an EndpointSlice whose port has the same name as the Service's.",
    );
  }
  const [pod] = selected;
  if (!pod) return noPods(route);
  if (!selected.some(isReady)) return notReady(pod, selected.length);
  const names = declaredIn(pod)
    .filter(({ name }) => name)
    .map(({ name, protocol }) => (protocol === port?.protocol ? name : `${name} (${protocol})`));
  const resolves = selected.some((each) =>
    declaredIn(each).some(({ name, protocol }) => name === port?.targetPort && protocol === port?.protocol),
  );
  if (typeof port?.targetPort === 'string' && !resolves) {
    const cause = declaredIn(pod).some(({ name }) => name === port.targetPort) ? 'protocol-mismatch' : 'port-mismatch';
    return failing(
      cause,
      'service',
      `targetPort is "${port.targetPort}", and no selected pod declares a ${port.protocol} port of that name.`,
      names.length > 0
        ? `Use a port that the pods declare: ${names.join(', ')}.`
        : "Name the container's port, or use its number.",
    );
  }
  return failing(
    'no-endpoints',
    'endpoints',
    'Ready pods match the selector, but no EndpointSlice lists them.',
    'If they have only just started, use --wait. Otherwise look at kube-controller-manager.',
  );
}

function noPods({ service, around }: Route): Diagnosis {
  const [item] = asItems([service]);
  const selector = item ? selectorOf(item) : [];
  const near = item && nearMisses(new Graph(asItems(around.pods)))(item, selector);
  const refusal = around.refusals.findLast(({ involvedObject }) =>
    involvedObject.name.startsWith(service.metadata.name),
  );
  const matchesNone = `The selector ${describeSelector(selector)} matches no pod.`;
  if (near)
    return failing(
      'no-endpoints',
      'endpoints',
      `${matchesNone} Pod ${near.pods.item.name} has ${near.difference}.`,
      "Make the selector and the pod template's labels agree.",
    );
  if (refusal)
    return failing(
      'no-endpoints',
      'endpoints',
      `${matchesNone} ${refusal.involvedObject.kind} ${refusal.involvedObject.name} last said: ${refusal.message}`,
      'Remove what keeps the pods from being created.',
    );
  return failing(
    'no-endpoints',
    'endpoints',
    matchesNone,
    "Compare it with `kubectl get pods --show-labels`, and check the workload's replicas.",
  );
}

export const restartsOf = (pod: Pod): number =>
  (pod.status?.containerStatuses ?? []).reduce((sum, { restartCount }) => sum + restartCount, 0);

export function notReady(pod: Pod, count: number): Diagnosis {
  const { name, namespace } = pod.metadata;
  const statuses = pod.status?.containerStatuses ?? [];
  const container = statuses.find(({ ready }) => !ready) ?? statuses.find(({ restartCount }) => restartCount > 0);
  const said = (why: string, fix: string) =>
    failing(
      'not-ready',
      'endpoints',
      `${count === 1 ? 'The one selected pod is' : `The ${count} selected pods are`} not staying Ready. ${why}`,
      fix,
    );
  const kubectl = `kubectl -n ${namespace}`;
  if (!container)
    return said(
      pod.spec.nodeName ? `Node ${pod.spec.nodeName} does not report on ${name}.` : `${name} has not been scheduled.`,
      `See \`${kubectl} describe pod ${name}\`, and whether the ${pod.spec.nodeName ? 'kubelet' : 'scheduler'} runs.`,
    );
  if (container.restartCount > 0 || container.state?.terminated) {
    return said(
      `Container ${container.name} keeps ending (${container.lastState?.terminated?.reason ?? 'Error'}).`,
      `See \`${kubectl} logs ${name} -c ${container.name} --previous\`.`,
    );
  }
  const why = container.state?.running
    ? 'runs, but fails its readiness probe'
    : `is waiting (${container.state?.waiting?.reason})`;
  return said(`Container ${container.name} ${why}.`, `See the events in \`${kubectl} describe pod ${name}\`.`);
}

/** An Ingress rule that names a port which the Service does not offer. */
export function strayIngress(route: Route): Diagnosis | undefined {
  const ports = route.service.spec.ports ?? [];
  const stray = ingressRulesOf(route).find(
    ({ backend }) => !ports.some(({ port, name }) => backend.port === port || backend.port === name),
  );
  if (!stray || isExternal(route.service)) return undefined;
  const { ingress, backend } = stray;
  const message = `Ingress ${ingress.metadata.name} sends ${backend.route} to port ${backend.port}, which the Service does not offer.`;
  return failing(
    'ingress-backend',
    'ingress',
    message,
    `Give the Ingress the Service's port (${ports.map(({ port }) => port).join(', ')}), not the container's.`,
  );
}
