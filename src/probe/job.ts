import { type Api, tolerate } from '../kube/api.ts';
import type { Kube, KubeObject, Labels, Pod } from '../kube/objects.ts';
import { poll } from '../util/poll.ts';
import { type agentContainer, resultIn, whyNotStarting } from './agent.ts';

/** Every object that a command creates on a user's cluster has this label. Its value is the id of the run. */
export const runLabel = 'faultdrill/run';
export const runLabels = (id: string): Labels => ({ 'app.kubernetes.io/managed-by': 'faultdrill', [runLabel]: id });

export interface AgentJob {
  name: string;
  runId: string;
  container: ReturnType<typeof agentContainer>;
  /** After this time the cluster stops the Job and then deletes it, even if the CLI was killed. */
  seconds: number;
  labels?: Labels;
  serviceAccountName?: string;
}

export function jobOf({
  name,
  runId,
  container,
  seconds,
  labels,
  serviceAccountName,
}: AgentJob): KubeObject & { spec: object } {
  const resources = { requests: { cpu: '25m', memory: '64Mi' }, limits: { cpu: '500m', memory: '128Mi' } };
  const spec = {
    restartPolicy: 'Never',
    serviceAccountName,
    automountServiceAccountToken: serviceAccountName !== undefined,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: serviceAccountName ? 30 : 0,
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    // Nothing sets this condition, so the pod is never Ready and gets no traffic from Services that select its labels.
    readinessGates: [{ conditionType: 'faultdrill/never' }],
    containers: [{ ...container, resources }],
  };
  const template = { metadata: { labels: { ...runLabels(runId), ...labels, [runLabel]: runId } }, spec };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name, labels: runLabels(runId) },
    spec: { backoffLimit: 0, activeDeadlineSeconds: seconds, ttlSecondsAfterFinished: 20, template },
  };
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

/** Runs a Job, returns its result and deletes the Job. If there is no result, returns the reason as a string. */
export async function runJob<T extends object>(
  api: Api,
  kube: Kube,
  namespace: string,
  job: AgentJob,
  startSeconds: number,
): Promise<T | string> {
  const within = kube.in(namespace);
  const began = performance.now();
  const readResult = async (): Promise<T | string | undefined> => {
    const { pod, blocker } = await jobState(api, kube, namespace, job.name);
    const { running, terminated } =
      pod?.status?.containerStatuses?.find(({ name }) => name === job.container.name)?.state ?? {};
    if (pod && (running || terminated)) {
      const log = await logOf(api, pod, job.container.name);
      return (
        resultIn<T>(log) ??
        (terminated &&
          `it exited with status ${terminated.exitCode}. Does its image have Node 20 or newer? ${log.trim().slice(-300)}`)
      );
    }
    const unscheduled = pod?.status?.conditions?.find(
      ({ type, status }) => type === 'PodScheduled' && status === 'False',
    )?.message;
    return (
      blocker ??
      (performance.now() - began > startSeconds * 1000
        ? (unscheduled ?? `it did not start in ${startSeconds} s`)
        : undefined)
    );
  };
  await within.create(jobOf(job));
  try {
    return (
      (await poll(readResult, Boolean, { seconds: job.seconds, everyMs: 200 })) ??
      `it gave no result in ${job.seconds} s`
    );
  } finally {
    // If this fails, the Job's deadline and TTL remove it later.
    await within.remove('Job', job.name).catch(() => {});
  }
}
