// Diagnoses that need only the API objects, and no request.
import { isReady, type Pod } from '../../kube/objects.ts';
import { toManifests } from '../lint/input/cluster.ts';
import { Graph, selectorOf } from '../lint/model/graph.ts';
import { nearMisses } from '../lint/model/near-miss.ts';
import { describeSelector } from '../lint/model/selector.ts';
import { ingressRulesOf } from './plan.ts';
import { type Diagnosis, failing } from './result.ts';
import { declaredPortsOf, isExternal, type PortState, readyEndpointsOf } from './snapshot.ts';

/** Explains why the port has no ready endpoint. Undefined if it has one. */
export function diagnoseNoEndpoints(portState: PortState): Diagnosis | undefined {
  const { service, port, selected, endpoints } = portState;
  if (isExternal(service) || (port ? readyEndpointsOf(portState) : endpoints.filter(({ ready }) => ready)).length > 0)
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
  if (!pod) return diagnoseNoPods(portState);
  if (!selected.some(isReady)) return diagnoseNotReady(pod, selected.length);
  const names = declaredPortsOf(pod)
    .filter(({ name }) => name)
    .map(({ name, protocol }) => (protocol === port?.protocol ? name : `${name} (${protocol})`));
  const resolves = selected.some((each) =>
    declaredPortsOf(each).some(({ name, protocol }) => name === port?.targetPort && protocol === port?.protocol),
  );
  if (typeof port?.targetPort === 'string' && !resolves) {
    const cause = declaredPortsOf(pod).some(({ name }) => name === port.targetPort)
      ? 'protocol-mismatch'
      : 'port-mismatch';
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
    'If they have only just started, use --wait. Otherwise check kube-controller-manager.',
  );
}

function diagnoseNoPods({ service, snapshot }: PortState): Diagnosis {
  const [manifest] = toManifests([service]);
  const selector = manifest ? selectorOf(manifest) : [];
  const near = manifest && nearMisses(new Graph(toManifests(snapshot.pods)))(manifest, selector);
  const failedCreate = snapshot.failedCreates.findLast(({ involvedObject }) =>
    involvedObject.name.startsWith(service.metadata.name),
  );
  const matchesNone = `The selector ${describeSelector(selector)} matches no pod.`;
  if (near)
    return failing(
      'no-endpoints',
      'endpoints',
      `${matchesNone} Pod ${near.workload.manifest.name} has ${near.difference}.`,
      "Make the selector and the pod template's labels match.",
    );
  if (failedCreate)
    return failing(
      'no-endpoints',
      'endpoints',
      `${matchesNone} ${failedCreate.involvedObject.kind} ${failedCreate.involvedObject.name} last reported: ${failedCreate.message}`,
      'Fix the error that stops the pods from being created.',
    );
  return failing(
    'no-endpoints',
    'endpoints',
    matchesNone,
    "Compare the selector with `kubectl get pods --show-labels`, and check the workload's replicas.",
  );
}

export const restartsOf = (pod: Pod): number =>
  (pod.status?.containerStatuses ?? []).reduce((sum, { restartCount }) => sum + restartCount, 0);

export function diagnoseNotReady(pod: Pod, count: number): Diagnosis {
  const { name, namespace } = pod.metadata;
  const statuses = pod.status?.containerStatuses ?? [];
  const container = statuses.find(({ ready }) => !ready) ?? statuses.find(({ restartCount }) => restartCount > 0);
  const notReady = (why: string, fix: string) =>
    failing(
      'not-ready',
      'endpoints',
      `${count === 1 ? 'The one selected pod is' : `The ${count} selected pods are`} not staying Ready. ${why}`,
      fix,
    );
  const kubectl = `kubectl -n ${namespace}`;
  if (!container)
    return notReady(
      pod.spec.nodeName
        ? `Node ${pod.spec.nodeName} reports no status for ${name}.`
        : `${name} has not been scheduled.`,
      `See \`${kubectl} describe pod ${name}\`, and check that the ${pod.spec.nodeName ? 'kubelet' : 'scheduler'} is running.`,
    );
  if (container.restartCount > 0 || container.state?.terminated) {
    return notReady(
      `Container ${container.name} keeps exiting (${container.lastState?.terminated?.reason ?? 'Error'}).`,
      `See \`${kubectl} logs ${name} -c ${container.name} --previous\`.`,
    );
  }
  const why = container.state?.running
    ? 'runs, but fails its readiness probe'
    : `is waiting (${container.state?.waiting?.reason})`;
  return notReady(`Container ${container.name} ${why}.`, `See the events in \`${kubectl} describe pod ${name}\`.`);
}

/** Reports an Ingress rule that names a port which the Service does not have. */
export function diagnoseIngress(portState: PortState): Diagnosis | undefined {
  const ports = portState.service.spec.ports ?? [];
  const wrongIngress = ingressRulesOf(portState).find(
    ({ backend }) => !ports.some(({ port, name }) => backend.port === port || backend.port === name),
  );
  if (!wrongIngress || isExternal(portState.service)) return undefined;
  const { ingress, backend } = wrongIngress;
  const message = `Ingress ${ingress.metadata.name} sends ${backend.route} to port ${backend.port}, which the Service does not have.`;
  return failing(
    'ingress-backend',
    'ingress',
    message,
    `Give the Ingress the Service's port (${ports.map(({ port }) => port).join(', ')}), not the container's.`,
  );
}
