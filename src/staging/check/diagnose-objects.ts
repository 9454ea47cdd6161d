// Diagnoses that need only the API objects, and no request.
import { isReady, type KubeObject, type Pod } from '../../kube/objects.ts';
import { toManifests } from '../lint/input/cluster.ts';
import { Graph, selectorOf } from '../lint/model/graph.ts';
import { type Manifest, titleOf } from '../lint/model/manifest.ts';
import { nearMisses } from '../lint/model/near-miss.ts';
import { describeSelector } from '../lint/model/selector.ts';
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
  const near = manifest && nearMisses(graphOf(snapshot.pods))(manifest, selector);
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
  // An init container is ready once it has finished, and the others wait for it.
  const init = pod.status?.initContainerStatuses?.find(({ ready }) => !ready);
  const container =
    init ?? statuses.find(({ ready }) => !ready) ?? statuses.find(({ restartCount }) => restartCount > 0);
  const title = `${init ? 'Init container' : 'Container'} ${container?.name}`;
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
      `${title} keeps ending (${(container.lastState?.terminated ?? container.state?.terminated)?.reason ?? 'Error'}).`,
      `See \`${kubectl} logs ${name} -c ${container.name} --previous\`.`,
    );
  }
  if (init?.state?.running)
    return notReady(`${title} has not finished.`, `See \`${kubectl} logs ${name} -c ${init.name}\`.`);
  const why = container.state?.running
    ? 'runs, but fails its readiness probe'
    : `is waiting (${container.state?.waiting?.reason})`;
  return notReady(`${title} ${why}.`, `See the events in \`${kubectl} describe pod ${name}\`.`);
}

/** Says why the Service has no pod, if that is so on purpose. */
export function idleWorkload({ service, snapshot, selected }: PortState): string | undefined {
  const [manifest] = toManifests([service]);
  if (!manifest || selected.length > 0) return undefined;
  const owners = graphOf(snapshot.workloads)
    .selectedByService(manifest)
    .map((workload) => workload.manifest);
  const wanted = ({ root }: Manifest) =>
    root.at('spec', 'replicas').value ?? root.at('status', 'desiredNumberScheduled').value;
  // A CronJob may share labels with an app whose workload is gone.
  const [idle] = owners.filter((owner) => owner.kind !== 'CronJob' || owner.name === manifest.name);
  if (!idle || owners.some((owner) => owner.kind !== 'CronJob' && wanted(owner) !== 0)) return undefined;
  const why = { CronJob: 'is not running now', DaemonSet: 'fits no node' }[idle.kind] ?? 'is scaled to zero';
  return `${titleOf(idle)} ${why}, so the Service has no pod.`;
}

const graphs = new WeakMap<KubeObject[], Graph>();

function graphOf(objects: KubeObject[]): Graph {
  const graph = graphs.get(objects) ?? new Graph(toManifests(objects));
  graphs.set(objects, graph);
  return graph;
}

/** A named targetPort passes over the pods that lack the name. */
export function podsWithoutThePort({ port, selected }: PortState): string | undefined {
  const lacks = (pod: Pod) => !declaredPortsOf(pod).some(({ name }) => name === port?.targetPort);
  const names = selected.filter((pod) => isReady(pod) && lacks(pod)).map(({ metadata }) => metadata.name);
  if (typeof port?.targetPort !== 'string' || names.length === 0 || selected.every(lacks)) return undefined;
  return `${names.length} of ${selected.length} pods are Ready but have no port called ${port.targetPort}, so they get no traffic: ${names.slice(0, 3).join(', ')}.`;
}
