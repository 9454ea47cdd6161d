import { dirname } from 'node:path/posix';
import type { Api } from '../kube/api.ts';
import {
  ApiError,
  type Container,
  type Kube,
  type KubeObject,
  type Labels,
  type Pod,
  type PodTemplate,
  tolerate,
} from '../kube/objects.ts';
import { poll } from '../util/poll.ts';
import { inputFile, secretsPath } from '../workload/agent/messages.ts';
import { resultIn, whyNotStarting } from './agent.ts';
import { type Placement, usualPlacement } from './placement.ts';

/** Every object that a command creates on a user's cluster has this label. Its value is the id of the run. */
export const runLabel = 'faultdrill/run';
export const runLabels = (id: string): Labels => ({ 'app.kubernetes.io/managed-by': 'faultdrill', [runLabel]: id });

/** The pods that `blindspot` puts behind a shadow Service have this label. Its value is that Service's name. */
export const shadowLabel = 'faultdrill/shadow';

export interface AgentPod {
  runId: string;
  container: Container;
  labels?: Labels;
  placement?: Placement;
  /** The names of Secrets with client certificates or headers. */
  secrets?: string[];
}

export interface AgentJob extends AgentPod {
  name: string;
  /** After this time the cluster stops the Job and then deletes it, even if the CLI was killed. */
  seconds: number;
  /** The pod gets a token only with this. */
  serviceAccountName?: string;
  /** Set if the container's input has a credential. */
  hidesInput?: boolean;
}

/** These ask Istio and Linkerd to start their sidecar first. */
const meshAnnotations = {
  'proxy.istio.io/config': '{"holdApplicationUntilProxyStarts": true}',
  'config.linkerd.io/proxy-await': 'enabled',
};

export function templateOf({
  runId,
  container,
  labels,
  placement = usualPlacement,
  secrets = [],
}: AgentPod): PodTemplate {
  const { resources, users, annotations, nodeSelector, imagePullSecrets, ...fields } = placement;
  const volumes = secrets.map((secretName, index) => ({
    name: `secret-${index}`,
    secret: { secretName, optional: true },
  }));
  const volumeMounts = volumes.map(({ name, secret }) => ({
    name,
    mountPath: `${secretsPath}/${secret.secretName}`,
  }));
  const securityContext = { ...container.securityContext, runAsUser: users[0] };
  return {
    metadata: {
      labels: { ...runLabels(runId), ...labels, [runLabel]: runId },
      annotations: { ...meshAnnotations, ...annotations },
    },
    spec: {
      ...fields,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      terminationGracePeriodSeconds: 0,
      nodeSelector: { 'kubernetes.io/os': 'linux', ...nodeSelector },
      imagePullSecrets: imagePullSecrets?.map((name) => ({ name })),
      containers: [{ ...container, securityContext, resources, ...(volumes[0] && { volumeMounts }) }],
      ...(volumes[0] && { volumes }),
    },
  };
}

export function jobOf({
  name,
  seconds,
  serviceAccountName,
  ...pod
}: AgentJob): KubeObject & { spec: { template: PodTemplate } } {
  const { metadata, spec } = templateOf(pod);
  const template = {
    metadata,
    spec: {
      ...spec,
      ...(serviceAccountName && {
        serviceAccountName,
        automountServiceAccountToken: true,
        terminationGracePeriodSeconds: 30,
      }),
      restartPolicy: 'Never',
      // Nothing sets this condition, so the pod is never Ready and gets no traffic from Services that select its labels.
      readinessGates: [{ conditionType: 'faultdrill/never' }],
    },
  };
  const limits = { backoffLimit: 0, activeDeadlineSeconds: seconds, ttlSecondsAfterFinished: 20 };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name, labels: runLabels(pod.runId) },
    spec: { ...limits, template },
  };
}

/** The input goes into a Secret that the Job owns. The Job comes first, so the cluster removes both if we are killed. */
async function createWithHiddenInput(kube: Kube, { container, ...job }: AgentJob): Promise<void> {
  const { name, runId } = job;
  const input = container.env?.find((each) => each.name === 'INPUT');
  const wanted = jobOf({ ...job, container: { ...container, env: container.env?.filter((each) => each !== input) } });
  const { spec } = wanted.spec.template;
  spec.volumes = [...(spec.volumes ?? []), { name: 'input', secret: { secretName: name } }];
  for (const each of spec.containers)
    each.volumeMounts = [...(each.volumeMounts ?? []), { name: 'input', mountPath: dirname(inputFile) }];
  const { uid = '' } = (await kube.create(wanted)).metadata;
  const metadata = {
    name,
    labels: runLabels(runId),
    ownerReferences: [{ apiVersion: 'batch/v1', kind: 'Job', name, uid }],
  };
  await kube
    .create({ apiVersion: 'v1', kind: 'Secret', metadata, stringData: { INPUT: input?.value } })
    .catch(async (error: unknown) => {
      await kube.remove('Job', name).catch(() => {});
      throw error;
    });
}

export interface Event extends KubeObject {
  reason?: string;
  message?: string;
  involvedObject: { kind: string; name: string };
}

/** Events only add detail, so this returns an empty list if the user may not list them. */
export async function eventsIn(api: Api, namespace: string, reason: string): Promise<Event[]> {
  const list = await api<{ items: Event[] }>(
    `/api/v1/namespaces/${namespace}/events?fieldSelector=reason=${reason}`,
  ).catch(tolerate(403));
  return list?.items ?? [];
}

/** The Job's newest pod and, if it is already known, the reason why the Job cannot run. */
export async function jobState(
  api: Api,
  kube: Kube,
  namespace: string,
  name: string,
): Promise<{ pod?: Pod; blocker?: string }> {
  const pod = (await kube.in(namespace).list('Pod', { 'job-name': name })).at(-1);
  if (pod)
    return {
      pod,
      blocker: whyNotStarting(
        pod.status?.containerStatuses?.find((each) => each.name === pod.spec.containers[0]?.name),
      ),
    };
  return {
    blocker: (await eventsIn(api, namespace, 'FailedCreate')).find(({ involvedObject }) => involvedObject.name === name)
      ?.message,
  };
}

export async function logOf(api: Api, { metadata }: Pod, container: string): Promise<string> {
  return (
    (await api<string>(
      `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}/log?container=${container}`,
    ).catch(tolerate(400))) ?? ''
  );
}

/** Why a Job gave no result. */
export class NotRun {
  readonly message: string;
  /** What the cluster itself said, if anything. For a container that exited, it is the reason. */
  readonly reported: string;

  constructor(message: string, reported = message) {
    this.message = message;
    this.reported = reported;
  }
}

/**
 * Runs a Job, returns its result and deletes the Job. It does not
 * wait for a pod that cannot be scheduled if the caller `canAvoid` the reason.
 */
export async function runJob<T extends object>(
  api: Api,
  kube: Kube,
  namespace: string,
  job: AgentJob,
  startSeconds: number,
  canAvoid: (reason: string) => boolean,
): Promise<T | NotRun> {
  const within = kube.in(namespace);
  const began = performance.now();
  const readResult = async (): Promise<T | NotRun | undefined> => {
    const { pod, blocker } = await jobState(api, kube, namespace, job.name);
    const { running, terminated } =
      pod?.status?.containerStatuses?.find(({ name }) => name === job.container.name)?.state ?? {};
    if (pod && (running || terminated)) {
      const log = await logOf(api, pod, job.container.name);
      return (
        resultIn<T>(log) ??
        (terminated &&
          new NotRun(
            `it exited with status ${terminated.exitCode} (${terminated.reason}). ${log.trim().slice(-300)}`,
            terminated.reason === 'OOMKilled' ? terminated.reason : 'Error',
          ))
      );
    }
    const unscheduled = pod?.status?.conditions?.find(
      ({ type, status }) => type === 'PodScheduled' && status === 'False',
    )?.message;
    const waited = (performance.now() - began) / 1000;
    // A pod that was deleted a moment ago may still count against the quota.
    if (blocker)
      return /exceeded quota/.test(blocker) && waited < Math.min(8, startSeconds) ? undefined : new NotRun(blocker);
    if (unscheduled && (canAvoid(unscheduled) || waited > startSeconds)) return new NotRun(unscheduled);
    return waited > startSeconds ? new NotRun(`it did not start in ${startSeconds} s`, '') : undefined;
  };
  try {
    await (job.hidesInput ? createWithHiddenInput(within, job) : within.create(jobOf(job)));
  } catch (error) {
    if (error instanceof ApiError && /denied|exceeded quota/.test(error.message)) return new NotRun(error.message);
    throw error;
  }
  try {
    return (
      (await poll(readResult, Boolean, { seconds: job.seconds, everyMs: 200 })) ??
      new NotRun(`it gave no result in ${job.seconds} s`, '')
    );
  } finally {
    // If this fails, the Job's deadline and TTL remove it later.
    await within.remove('Job', job.name).catch(() => {});
  }
}
