// Creates and removes one shadow of the matrix. Its pods forward to the real Service, so none of them runs the user's app.
import { type Controller, type Ingress, isReady, type KubeObject, selects } from '../../kube/objects.ts';
import { unfinished } from '../../kube/rollout.ts';
import { whyNotStarting } from '../../probe/agent.ts';
import { logOf, shadowLabel } from '../../probe/job.ts';
import { placementIn, probeSize, type Size } from '../../probe/placement.ts';
import { scaled } from '../../util/deadline.ts';
import { poll } from '../../util/poll.ts';
import { Problem } from '../../util/problem.ts';
import { connectionLine } from '../../workload/agent/messages.ts';
import { jobProber } from '../check/prober.ts';
import { backendsTo } from '../check/routes.ts';
import { portStateOf } from '../check/snapshot.ts';
import type { ShadowShape } from './faults.ts';
import type { Observer } from './observer.ts';
import { createOwnerJob } from './owner-job.ts';
import { shadowName } from './shadow.ts';
import { podPortFor, shadowObjects } from './shadow-objects.ts';

export interface Shadow {
  name: string;
  pods: Parameters<Observer['signals']>[2];
  /** The real Service's Ingress. The shadow's has the same controller, and so the same address. */
  ingress?: Ingress;
  /** How many connections its pods have had. */
  connections(): Promise<number>;
  /** The reason, if it is no longer as it was made. */
  lapse(): Promise<string | undefined>;
}

const relaySize: Size = {
  cpu: { least: 0.02, request: 0.01, limit: 0.2 },
  memory: { ...probeSize.memory, request: probeSize.memory.least, limit: probeSize.memory.request },
};

/** The cluster deletes the shadow after `seconds`, even if this process is killed. */
export async function withShadow<T>(
  observer: Observer,
  { shape, index, seconds }: { shape: ShadowShape; index: number; seconds: number },
  use: (shadow: Shadow) => Promise<T>,
): Promise<T> {
  const { cluster, namespace, options } = observer;
  const { service, snapshot, entry, closed } = observer.experiment;
  const { runId, image, api } = cluster;
  const kube = cluster.kube.in(namespace);
  const { resources } = await placementIn(kube, namespace, [], options.config?.probe, relaySize);
  const placement = { ...(await observer.prober.placementIn(namespace, snapshot.pods)), resources };
  const name = shadowName(entry.service, `${runId}-${index}`);
  const owner = await createOwnerJob(cluster, entry, { seconds, placement, suffix: `-${index}` });
  const ingress = backendsTo(portStateOf(snapshot, service)).find(({ object }) => object.kind === 'Ingress')?.object as
    | Ingress
    | undefined;
  const labels = options.from?.labels ?? {};
  // The pods are Ready, so they may have a client's labels only if no Service would then send them traffic.
  const isSelected = snapshot.services.some(({ spec }) => selects(spec.selector, { ...owner.labels, ...labels }));
  const input = { original: service, ingress, metadata: { ...owner, name }, runId, image, placement, closed };
  const created: KubeObject[] = [];
  for (const object of shadowObjects({ ...input, clientLabels: isSelected ? {} : labels }, shape))
    created.push(await kube.create(object));

  const own = { [shadowLabel]: name };
  const readObstacle = async () => {
    const pods = await kube.list('Pod', own);
    const names = created.filter(({ kind }) => kind === 'Deployment').map(({ metadata }) => metadata.name);
    const deployments = (await Promise.all(names.map((each) => kube.get('Deployment', each)))) as Controller[];
    const conditions = [...deployments, ...pods].flatMap(({ status }) => status?.conditions ?? []);
    const blocker = pods.map(({ status }) => whyNotStarting(status?.containerStatuses?.[0])).find(Boolean);
    const hint = conditions.find(({ reason }) => reason === 'FailedCreate' || reason === 'Unschedulable')?.message;
    const pending =
      deployments.map(unfinished).find(Boolean) ?? (pods.every(isReady) ? undefined : 'a pod is not Ready');
    return { blocker, pending: pending && (blocker ?? hint ?? pending) };
  };
  const { pending } = await poll(readObstacle, (seen) => !seen.pending || Boolean(seen.blocker), {
    seconds: scaled(120),
  });
  if (pending)
    throw new Problem(
      `The shadow's pods did not start: ${pending}`,
      'Make room for up to four small pods, or leave out --faults.',
    );
  // The pods have taken a share of the quota, so the probe must be fitted again.
  observer.prober = jobProber(cluster, options);

  const result = await use({
    name,
    ingress,
    pods: { labels: own, portFor: (port) => podPortFor(service, port) },
    async connections() {
      const logs = await Promise.all((await kube.list('Pod', own)).map((pod) => logOf(api, pod, 'relay')));
      return logs.join('').split(connectionLine).length - 1;
    },
    async lapse() {
      const live = await kube.get('Service', name);
      const [before, now] = [created.find(({ kind }) => kind === 'Service'), live].map((each) =>
        JSON.stringify(each?.spec),
      );
      return before === now ? undefined : 'The shadow Service was deleted or changed during the run.';
    },
  });
  for (const { kind, metadata } of created.toReversed()) await kube.remove(kind, metadata.name);
  await kube.remove('Job', owner.name);
  return result;
}
