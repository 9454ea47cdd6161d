import { randomUUID } from 'node:crypto';
import type { Sender } from '../api/app.ts';
import type { ScenarioParams } from '../api/params.ts';
import type { Api } from '../kube/api.ts';
import { createCheckPod } from '../kube/check-pod.ts';
import { type Container, hasEnded, type Kube, type Pod, type Service, selects, tolerate } from '../kube/objects.ts';
import type { PostedRequest, Reply, Request } from '../traffic/request.ts';
import { scaled } from '../util/deadline.ts';
import { poll, pollPatiently, waitFor } from '../util/poll.ts';
import { messageOf, nextStepOf, Problem } from '../util/problem.ts';
import { withProgram } from '../workload/mount.ts';
import { healthPath, run } from '../workload/sample-program.ts';
import { whyNotStarting } from './agent.ts';

export const probeNamespace = 'faultdrill-probe';
/** A working kube-proxy applies a change well within this time. */
export const routingSeconds = 5;

/** kindnet applies a policy to a new pod well within this time. */
export const policySeconds = 5;

export type Send = (requests: Request[]) => Promise<Reply[]>;

/** The probe pod did not start. */
export class ProbeProblem extends Problem {}

type ProbeParams = Pick<ScenarioParams, 'images' | 'shared' | 'nodes'>;

export const probeLabels = { 'app.kubernetes.io/name': 'faultdrill-probe' };
/** On a shared cluster, the pods that `withPod` creates have this label. */
export const senderLabel = 'faultdrill/sender';

/** A pod that sends requests. It asks for its own UID, so that a team cannot send through it to another team. */
interface Sending {
  namespace: string;
  name: string;
  uid?: string;
}

/** Sends traffic from inside a cluster. It is reached through the API server, so it needs neither DNS nor the kubelet. */
export class Probe {
  readonly #api: Api;
  readonly #kube: Kube;
  readonly #params: ProbeParams;
  readonly #namespace: string;
  #uid?: string;

  constructor(api: Api, kube: Kube, params: ProbeParams, namespace = probeNamespace) {
    this.#api = api;
    this.#kube = kube.in(namespace);
    this.#params = params;
    this.#namespace = namespace;
  }

  async send(requests: Request[], from?: Sending): Promise<Reply[]> {
    if (!from && this.#params.shared) this.#uid ??= (await this.#kube.get('Pod', 'probe'))?.metadata.uid;
    const { namespace, name, uid } = from ?? { namespace: this.#namespace, name: 'probe', uid: this.#uid };
    const path = `/api/v1/namespaces/${namespace}/pods/${name}:8080/proxy/send${this.#params.shared ? `?uid=${uid}` : ''}`;
    const body = requests.map(
      ({ until, timeoutMs = 3000, ...request }): PostedRequest => ({
        ...request,
        until: until && { source: until.source, flags: until.flags },
        timeoutMs: scaled(timeoutMs),
      }),
    );
    return (await this.#api<{ replies: Reply[] }>(path, { method: 'POST', body })).replies;
  }

  /** Sends the requests from a new pod. */
  sendFrom({ until = () => true, ...sender }: Sender & { namespace: string }, requests: Request[]): Promise<Reply[]> {
    return this.withPod(sender, (send) =>
      pollPatiently(() => send(requests), until, { seconds: scaled(policySeconds) }),
    );
  }

  /** Creates a pod like the probe with this namespace and these labels, and removes it when `work` is over. */
  async withPod<T>(
    { namespace, labels }: Sender & { namespace: string },
    work: (send: Send, name: string) => Promise<T>,
  ): Promise<T> {
    const kube = this.#kube.in(namespace);
    const { spec } = probePod(
      this.#params,
      { ...this.#placement(), restartPolicy: 'Never' },
      {
        requests: { cpu: '10m', memory: '32Mi' },
        limits: { cpu: '1', memory: '128Mi' },
      },
    );
    const all = { ...labels, ...(this.#params.shared && { [senderLabel]: 'true' }) };
    const { name, uid } = (await createCheckPod(kube, { labels: all, spec })).metadata;
    const from = { namespace, name, uid };
    try {
      await waitFor('a pod to send from', () => this.send([], from).then(() => undefined), 30, 100);
      return await work((requests) => this.send(requests, from), name);
    } finally {
      await kube.remove('Pod', name);
    }
  }

  /** Creates the probe pod if it is missing or has failed, and waits until it answers. */
  ensure(seconds = 60): Promise<void> {
    return waitFor('the probe pod', () => this.#reconcile(), seconds).catch((error: unknown) => {
      throw new ProbeProblem(messageOf(error), nextStepOf(error));
    });
  }

  async #reconcile(): Promise<string | undefined> {
    const pod = await this.#kube.get('Pod', 'probe');
    if (!pod) {
      const namespace = {
        apiVersion: 'v1',
        kind: 'Namespace',
        metadata: { name: this.#namespace, labels: probeLabels },
      };
      if (!this.#params.shared) await this.#kube.create(namespace).catch(tolerate(409));
      // Without a CPU request, the probe would get no processor time on a busy node.
      const resources = { requests: { cpu: '100m' } };
      await this.#kube.create(probePod(this.#params, this.#placement(), resources)).catch(tolerate(409));
      return 'it has not started';
    }
    if (
      pod.spec.containers[0]?.image !== this.#params.images.app ||
      !selects(probeLabels, pod.metadata.labels) ||
      hasEnded(pod)
    ) {
      await this.#kube.remove('Pod', 'probe');
      return 'it is being replaced';
    }
    if (!pod.status?.podIP || pod.status.phase !== 'Running')
      return whyNotStarting(pod.status?.containerStatuses?.[0]) ?? 'it has not started';
    this.#uid = pod.metadata.uid;
    await this.send([]);
    return undefined;
  }

  /**
   * The pod names its node and tolerates every taint, so it starts even without a scheduler. That node is the API
   * server's, so no NetworkPolicy can keep us from reaching the pod.
   */
  #placement(): object {
    const nodeName = this.#params.nodes?.[0];
    return nodeName ? { nodeName, tolerations: [{ operator: 'Exists' }] } : {};
  }

  /**
   * Returns true when kube-proxy has applied every change so far, or false after `routingSeconds` if it is not working.
   * It applies changes in order, so when a new Service carries traffic, all earlier changes are in effect.
   */
  async awaitRouting(): Promise<boolean> {
    const name = `marker-${randomUUID().slice(0, 8)}`;
    const spec = { selector: probeLabels, ports: [{ port: 8080 }], publishNotReadyAddresses: true };
    const marker = await this.#kube.create<Service>({ apiVersion: 'v1', kind: 'Service', metadata: { name }, spec });
    const request: Request = { protocol: 'http', host: marker.spec.clusterIP ?? '', port: 8080, path: healthPath };
    try {
      // A connection that is opened before the rules exist gets no answer, so the first attempts are short.
      const timeouts = [25, 25, 50];
      const answers = async () =>
        (await this.send([{ ...request, timeoutMs: timeouts.shift() ?? 100 }]))[0]?.outcome === 'answered';
      return await poll(answers, Boolean, { seconds: scaled(routingSeconds), everyMs: 20 });
    } finally {
      await this.#kube.remove('Service', name);
    }
  }
}

/** It meets the Pod Security level `restricted`. */
function probePod(params: ProbeParams, fields: object, resources: Container['resources']): Pod {
  const securityContext = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
  const env = params.shared && [{ name: 'POD_UID', valueFrom: { fieldRef: { fieldPath: 'metadata.uid' } } }];
  const spec = {
    ...fields,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    securityContext: { runAsUser: 65532, runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    containers: [{ name: 'probe', image: params.images.app, ...run('probe'), env, resources, securityContext }],
  };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'probe', labels: probeLabels },
    spec: withProgram(params, spec),
  };
}
