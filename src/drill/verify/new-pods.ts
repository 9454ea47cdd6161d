// Shows that a fix lasts, by starting a pod from what is there now and sending it traffic.

import { allContainers } from '../../../verifiers/guards/app/versions.ts';
import type { App } from '../../api/app.ts';
import { ownedBy } from '../../api/manifests.ts';
import { contextIn } from '../../api/namespaces.ts';
import type { Observation } from '../../api/observation.ts';
import { fail, unknown } from '../../api/observation.ts';
import { runningContainers } from '../../api/ports.ts';
import { podOf, templateOf } from '../../api/target.ts';
import type { CheckPod } from '../../kube/check-pod.ts';
import { createCheckPod } from '../../kube/check-pod.ts';
import { isKind } from '../../kube/kinds.ts';
import type { KubeObject, Pod, PodTemplate } from '../../kube/objects.ts';
import { hasCondition, hasEnded, isReady, selects, tolerate } from '../../kube/objects.ts';
import { keepsFiles, podsOf } from '../../kube/workload.ts';
import { policySeconds } from '../../probe/probe.ts';
import { scaled } from '../../util/deadline.ts';
import { pollPatiently } from '../../util/poll.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { manifestFinder } from '../ledger/ledger.ts';
import { changesInPods } from '../ledger/shells.ts';
import { staleWorkloads } from '../ledger/stale.ts';
import type { RunningDrill } from '../running.ts';
import { explain } from './explain.ts';
import { isSlow } from './load.ts';
import { allPass, observeAll } from './observe.ts';
import { pathChecks } from './paths.ts';
import { sendingTo } from './redirect.ts';
import { limitsFor, PodWatch, verdictLimits } from './stuck-pods.ts';

/** Two pods must not write to one volume, use one port of the node, or join each other as peers. */
export function allowsSecondPod(workload: KubeObject, objects: KubeObject[]): boolean {
  const template = podOf(workload) as PodTemplate;
  const usesNodePort = allContainers(template).some(({ ports = [] }) => ports.some(({ hostPort }) => hostPort));
  const isPublishedEarly = objects.some(
    (object) =>
      isKind(object, 'Service') &&
      object.metadata.namespace === workload.metadata.namespace &&
      object.spec.publishNotReadyAddresses &&
      selects(object.spec.selector, template.metadata?.labels),
  );
  return !keepsFiles(template) && !template.spec.hostNetwork && !usesNodePort && !isPublishedEarly;
}

/** The workloads that need a new pod. */
export function workloadsToTry({ plan }: RunningDrill, ledger: Ledger): KubeObject[] {
  const deployedOf = manifestFinder(plan.objects, plan.params.namespace);
  return staleWorkloads(ledger, (workload) => {
    const deployed = deployedOf(workload);
    return deployed !== undefined && ownedBy(plan.app)(deployed);
  });
}

/** Each pod that starts takes processor time from the others. */
const atOnce = 3;

/** `crowded` are the workloads for whose second pod the cluster has no room. */
export async function trySecondPods(drill: RunningDrill, workloads: KubeObject[], running: Pod[]) {
  const crowded: KubeObject[] = [];
  for (let first = 0; first < workloads.length; first += atOnce) {
    const created: Pod[] = [];
    const start = async (workload: KubeObject) => {
      const { kube } = contextIn(drill.context, workload.metadata.namespace);
      const pod = await createCheckPod(kube, secondPodOf(workload), lifeOf(drill)).catch(tolerate(403));
      if (pod) created.push(pod);
      const started = pod && (await awaitStart(drill, workload, () => kube.get('Pod', pod.metadata.name)));
      if (started && !(started.pod && isUnschedulable(started.pod))) return [started];
      crowded.push(workload);
      return [];
    };
    const remove = ({ metadata }: Pod) => drill.context.kube.in(metadata.namespace ?? '').remove('Pod', metadata.name);
    const starts = workloads.slice(first, first + atOnce).map(start);
    const failure = await Promise.allSettled(starts)
      .then(async () => judge(drill, (await Promise.all(starts)).flat(), running))
      .finally(() => Promise.all(created.map(remove)));
    if (failure) return { failure, crowded };
  }
  return { crowded };
}

/** A StatefulSet's program may read its number from the end of its pod's name. */
function secondPodOf(workload: KubeObject): CheckPod {
  const { metadata, spec } = templateOf(workload);
  const suffix = workload.kind === 'StatefulSet' ? '-0' : '';
  return { suffix, labels: metadata?.labels, annotations: metadata?.annotations, spec };
}

const lifeOf = ({ plan }: RunningDrill): number => 240 + 4 * (plan.app.startSeconds ?? 0);

const isUnschedulable = ({ status }: Pod): boolean =>
  status?.conditions?.some(({ reason }) => reason === 'Unschedulable') ?? false;

/** The names of the pods to replace: those of a StatefulSet that the player has run something in, or else any one. */
export function podsToReplace(workload: KubeObject, ledger: Ledger): string[] {
  const ready = podsOf(workload, ledger.pods)
    .filter(isReady)
    .map(({ metadata }) => metadata.name);
  const entered = ready.filter((name) => changesInPods(ledger).some(({ pod }) => pod === name));
  return workload.kind === 'StatefulSet' && entered.length > 0 ? entered : ready.slice(-1);
}

/** Deletes this pod of the workload, and judges the one that its controller creates. */
export async function replacePod(
  drill: RunningDrill,
  workload: KubeObject,
  name: string,
): Promise<Observation | undefined> {
  const { api, kube, namespace } = contextIn(drill.context, workload.metadata.namespace);
  const own = async () => podsOf(workload, await kube.list('Pod'));
  const old = await own();
  // The pod gets its grace period, so that two of them never use one volume.
  await api(`/api/v1/namespaces/${namespace}/pods/${name}`, { method: 'DELETE' });
  const isNew = ({ metadata }: Pod) => !old.some((each) => each.metadata.uid === metadata.uid);
  const { terminationGracePeriodSeconds: grace = 30 } = templateOf(workload).spec;
  const started = await awaitStart(drill, workload, async () => (await own()).find(isNew), Math.min(grace, 120));
  if (started.failure) return started.failure;
  await pollPatiently(
    async () => (await own()).find(isNew),
    (pod) => Boolean(pod && isReady(pod)),
    { seconds: scaled(10) },
  );
  await drill.context.awaitRouting();
  return judge(drill, [started], await kube.list('Pod'));
}

interface Started {
  workload: KubeObject;
  pod?: Pod;
  failure?: Observation;
}

/** A pod with no room beside the running ones is known at once. */
const secondsForRoom = 2;

async function awaitStart(
  { plan, context }: RunningDrill,
  workload: KubeObject,
  read: () => Promise<Pod | undefined>,
  graceSeconds = 0,
): Promise<Started> {
  const limits = { ...limitsFor(plan.app, verdictLimits), ...(graceSeconds === 0 && { rejected: secondsForRoom }) };
  const watch = new PodWatch(contextIn(context, workload.metadata.namespace), {
    ...limits,
    unready: Infinity,
    initializing: Infinity,
  });
  // A container with no probe is ready at once, even if it is about to crash.
  const steadyMs = runningContainers(templateOf(workload)).every(({ readinessProbe }) => readinessProbe) ? 0 : 2500;
  let upSince = Infinity;
  const look = async () => {
    const pod = await read();
    upSince = hasCondition(pod?.status?.conditions, 'ContainersReady')
      ? Math.min(upSince, performance.now())
      : Infinity;
    const isUp = performance.now() - upSince >= steadyMs;
    return { pod, isUp, isStuck: pod !== undefined && !isUp && (hasEnded(pod) || (await watch.isStuck(pod))) };
  };
  const seconds = scaled(graceSeconds + secondsToStart(templateOf(workload), plan.app));
  const { pod, isUp, isStuck } = await pollPatiently(look, (seen) => seen.isUp || seen.isStuck, {
    seconds,
    everyMs: 150,
  });
  if (isUp) return { workload, pod };
  const what = `A new pod of ${workload.metadata.name} ${isStuck ? 'cannot start' : 'does not become ready'}`;
  return {
    workload,
    pod,
    failure: fail(await explain(context, what, workload, pod), isStuck ? 'not started' : 'timed out'),
  };
}

function secondsToStart(template: PodTemplate, { startSeconds = 0 }: App): number {
  const delays = allContainers(template).map(
    ({ readinessProbe: probe }) => (probe?.initialDelaySeconds ?? 0) + (probe?.periodSeconds ?? 0),
  );
  return verdictLimits.unready + startSeconds + Math.min(Math.max(...delays), 120);
}

/** A NetworkPolicy takes a moment to apply to a new pod, and a program to connect to what it needs. */
async function judge(drill: RunningDrill, started: Started[], running: Pod[]): Promise<Observation | undefined> {
  const newPods = started.flatMap(({ workload, pod }) => (pod ? { workload, pod } : []));
  const notStarted = started.find(({ failure }) => failure)?.failure;
  if (notStarted || newPods.length === 0) return notStarted;
  const context = await sendingTo(drill.context, newPods, running);
  const checks = [...pathChecks(drill.plan), ...(drill.plan.app.newPodChecks ?? [])];
  const results = await pollPatiently(() => observeAll({ ...drill, context }, checks), allPass, {
    seconds: scaled(policySeconds),
  });
  const open = results.find(({ status }) => status === 'fail') ?? results.find(({ status }) => status !== 'pass');
  const whose = newPods.map(({ workload }) => workload.metadata.name).join(' and ');
  if (!open) return undefined;
  const evidence = `With a new pod of ${whose}, the check "${open.title}" does not pass. ${open.evidence}`;
  return open.status === 'fail' ? fail(evidence, isSlow(open) ? 'timed out' : 'wrong answer') : unknown(evidence);
}
