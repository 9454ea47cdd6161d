// Sends the app's checks to a new pod, as if it had already replaced the running ones. No other traffic reaches it.

import type { DrillContext } from '../../api/app.ts';
import { resolvePort } from '../../api/ports.ts';
import type { KubeObject, Pod, Service, ServicePort } from '../../kube/objects.ts';
import { isReady, selects } from '../../kube/objects.ts';
import { podsOf } from '../../kube/workload.ts';
import type { Request } from '../../traffic/request.ts';

export interface NewPod {
  workload: KubeObject;
  pod: Pod;
}

/** One of a workload's running pods, and the new pod that answers in its place. */
interface Swap {
  old: Pod;
  pod: Pod;
}

export async function sendingTo(context: DrillContext, newPods: NewPod[], running: Pod[]): Promise<DrillContext> {
  const swaps = newPods.flatMap(({ workload, pod }) =>
    podsOf(workload, running)
      .filter(isReady)
      .map((old): Swap => ({ old, pod })),
  );
  const namespaces = [...new Set(newPods.map(({ pod }) => pod.metadata.namespace ?? ''))];
  const services = (await Promise.all(namespaces.map((name) => context.kube.in(name).list('Service')))).flat();
  let turn = 0;

  /** Like kube-proxy, it takes the endpoints of a Service in turn. */
  const route = (request: Request): { request: Request; swap?: Swap } => {
    if (['dns', 'lookup'].includes(request.protocol)) return { request };
    const direct = swaps.find(({ old }) => old.status?.podIP === request.host);
    const [service, port] = direct ? [] : destinationOf(request, services);
    const endpoints = running.filter(
      (pod) =>
        isReady(pod) &&
        pod.metadata.namespace === service?.metadata.namespace &&
        selects(service?.spec.selector, pod.metadata.labels),
    );
    const chosen = endpoints[(endpoints.length > 0 ? turn++ : 0) % endpoints.length];
    const swap = direct ?? swaps.find(({ old }) => old === chosen);
    if (!swap) return { request };
    // The program must still see the name or the address that the check has asked for.
    const headers = { host: `${request.host}:${request.port}`, ...request.headers };
    const number = port ? (resolvePort(port, swap.pod) ?? 0) : request.port;
    return { swap, request: { ...request, headers, host: swap.pod.status?.podIP ?? '', port: number } };
  };

  const send: DrillContext['send'] = async (requests, from) => {
    const routed = requests.map(route);
    const replies = await context.send(
      routed.map(({ request }) => request),
      from,
    );
    return replies.map((reply, index) => {
      const old = routed[index]?.swap?.old;
      return old && reply.by
        ? { ...reply, by: { ...reply.by, pod: old.metadata.name, address: old.status?.podIP ?? '' } }
        : reply;
    });
  };
  return { ...context, send };
}

function destinationOf({ host, port, protocol }: Request, services: Service[]): [Service?, ServicePort?] {
  for (const service of services) {
    const { clusterIP, ports = [] } = service.spec;
    const isNamed = host === clusterIP || host.startsWith(`${service.metadata.name}.${service.metadata.namespace}.svc`);
    const found = ports
      .filter((each) => (each.protocol === 'UDP') === (protocol === 'udp'))
      .find((each) => (isNamed ? clusterIP === 'None' || each.port === port : each.nodePort === port));
    // A caller of a headless Service connects to the pod's own port.
    if (found) return [service, clusterIP === 'None' ? undefined : found];
  }
  return [];
}
