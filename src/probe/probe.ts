import { randomUUID } from 'node:crypto';
import type { Kube, Pod, Service } from '../kit/objects.ts';
import { poll, waitFor } from '../kit/poll.ts';
import type { Reply, Request } from '../kit/traffic.ts';
import { type Api, tolerate } from '../kube/api.ts';

export const probeNamespace = 'faultdrill-probe';
const labels = { 'app.kubernetes.io/name': 'faultdrill-probe' };

/** Sends traffic from inside a cluster. It is reached through the API server, so it needs neither DNS nor the kubelet. */
export class Probe {
  readonly #api: Api;
  readonly #kube: Kube;
  readonly #image: string;

  constructor(api: Api, kube: Kube, image: string) {
    this.#api = api;
    this.#kube = kube.in(probeNamespace);
    this.#image = image;
  }

  async send(requests: Request[]): Promise<Reply[]> {
    const path = `/api/v1/namespaces/${probeNamespace}/pods/probe:8080/proxy/send`;
    return (await this.#api<{ replies: Reply[] }>(path, { method: 'POST', body: requests })).replies;
  }

  /** Makes the probe, or makes it again, and waits until it answers. */
  ensure(seconds = 60): Promise<void> {
    return waitFor('the probe pod', () => this.#mend(), seconds);
  }

  async #mend(): Promise<string | undefined> {
    const pod = await this.#kube.get('Pod', 'probe');
    if (!pod) {
      const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: probeNamespace, labels } };
      await this.#kube.create(namespace).catch(tolerate(409));
      const [node] = await this.#kube.list('Node');
      await this.#kube.create(probePod(this.#image, node?.metadata.name)).catch(tolerate(409));
      return 'it has not started';
    }
    if (pod.spec.containers[0]?.image !== this.#image || ['Failed', 'Succeeded'].includes(pod.status?.phase ?? '')) {
      await this.#kube.remove('Pod', 'probe');
      return 'it is being replaced';
    }
    if (!pod.status?.podIP) return 'it has not started';
    await this.send([]);
    return undefined;
  }

  /**
   * Returns once kube-proxy has acted on every change made so far, or after five seconds if it is not working.
   * It takes changes in order, so when a Service made now carries traffic, all earlier ones are in force.
   */
  async awaitRouting(): Promise<void> {
    const name = `marker-${randomUUID().slice(0, 8)}`;
    const spec = { selector: labels, ports: [{ port: 8080 }], publishNotReadyAddresses: true };
    const marker = await this.#kube.create<Service>({ apiVersion: 'v1', kind: 'Service', metadata: { name }, spec });
    const request: Request = { protocol: 'http', host: marker.spec.clusterIP ?? '', port: 8080, path: '/healthz' };
    try {
      const look = () => this.send([{ ...request, timeoutMs: 100 }]);
      await poll(look, ([reply]) => reply?.outcome === 'answered', { seconds: 5, everyMs: 40 });
    } finally {
      await this.#kube.remove('Service', name);
    }
  }
}

/** Bound to its node and tolerant of everything, so that neither a missing scheduler nor a taint keeps it away. */
function probePod(image: string, nodeName?: string): Pod {
  const spec = {
    nodeName,
    tolerations: [{ operator: 'Exists' }],
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    securityContext: { runAsUser: 65532, runAsNonRoot: true },
    containers: [{ name: 'probe', image, args: ['probe'], env: [{ name: 'APP_NAME', value: 'probe' }] }],
  };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'probe', labels }, spec };
}
