// Tells a pod that is stuck from one that is still on its way.
import type { App, DrillContext } from '../../api/app.ts';
import type { Pod } from '../../kube/objects.ts';
import { hasEnded, isReady } from '../../kube/objects.ts';
import { isUnmet, referencesOf } from '../../kube/references.ts';
import { scaled } from '../../util/deadline.ts';

const permanentErrors = /ErrImage|ImagePullBackOff|InvalidImageName|CreateContainer(Config)?Error/;

/** How many seconds a pod may be seen in each state before it counts as stuck there. */
export interface StuckLimits {
  unready: number;
  unscheduled: number;
  /** The scheduler has looked at the pod and found no node, and no pod is about to make room. */
  rejected: number;
  starting: number;
  /** An init container is running. It may be waiting for something that never comes. */
  initializing: number;
  /** Whether to wait for one more restart of a container that crashed before the watch began. */
  waitsForRestart: boolean;
}

/** For a verdict, a pod is stuck only if it has been seen to fail. */
export const verdictLimits: StuckLimits = {
  unready: 15,
  unscheduled: Infinity,
  // A claim is bound within 15 s, and the scheduler backs off for at most 10 s.
  rejected: 30,
  starting: Infinity,
  initializing: 30,
  waitsForRestart: true,
};
/** During an outage, pods are expected to fail, so the limits are short. */
export const outageLimits: StuckLimits = {
  unready: 4,
  unscheduled: 3,
  rejected: 3,
  starting: 12,
  initializing: 12,
  waitsForRestart: false,
};

/** The same limits, for an app that may be slow to start. */
export const limitsFor = ({ startSeconds = 0 }: App, limits: StuckLimits): StuckLimits => ({
  ...limits,
  unready: Math.max(limits.unready, startSeconds),
  initializing: Math.max(limits.initializing, startSeconds),
});

/** It uses only its own clock, because the cluster's may differ. */
export class PodWatch {
  readonly #context: DrillContext;
  readonly #limits: StuckLimits;
  readonly #since = new Map<string, number>();
  readonly #restarts = new Map<string, number>();

  constructor(context: DrillContext, limits: StuckLimits) {
    this.#context = context;
    this.#limits = limits;
  }

  /** The kubelet waits for ever for a volume's ConfigMap or Secret, or for a key of it, and says so only in an event. */
  async #lacksVolume(pod: Pod): Promise<boolean> {
    const references = pod.status?.phase === 'Pending' && pod.spec ? referencesOf(pod) : [];
    const needed = references.filter(({ path, optional }) => path[0] === 'volumes' && !optional);
    return (await Promise.all(needed.map((reference) => isUnmet(this.#context.kube, reference)))).includes(true);
  }

  async isStuck(pod: Pod, mayGetRoom = false): Promise<boolean> {
    if (await this.#lacksVolume(pod)) return true;
    const { uid = '' } = pod.metadata;
    const statuses = statusesOf(pod);
    if (statuses.some(({ state }) => permanentErrors.test(state?.waiting?.reason ?? ''))) return true;

    const restarts = statuses.reduce((sum, { restartCount }) => sum + restartCount, 0);
    if (!this.#restarts.has(uid)) this.#restarts.set(uid, restarts);
    const down = statuses.some(({ ready, state, lastState }) => !ready && !state?.running && lastState?.terminated);
    if (down) return !this.#limits.waitsForRestart || restarts > (this.#restarts.get(uid) ?? 0);

    const isRejected = !mayGetRoom && pod.status?.conditions?.some(({ reason }) => reason === 'Unschedulable');
    const unplaced = isRejected ? 'rejected' : 'unscheduled';
    const isInitializing = pod.status?.initContainerStatuses?.some(({ ready, state }) => !ready && state?.running);
    const early = isInitializing ? 'initializing' : 'starting';
    const phase = statuses.length === 0 ? unplaced : pod.status?.phase === 'Running' ? 'unready' : early;
    const key = `${uid} ${phase} ${restarts}`;
    if (!this.#since.has(key)) this.#since.set(key, performance.now());
    return performance.now() - (this.#since.get(key) ?? 0) > scaled(this.#limits[phase]) * 1000;
  }
}

export const statusesOf = ({ status }: Pod) => [
  ...(status?.initContainerStatuses ?? []),
  ...(status?.containerStatuses ?? []),
];

/** Whether the pod is not ready yet, and has done nothing wrong. On a busy machine, it may only be slow. */
export const isOnItsWay = (pod: Pod): boolean =>
  !isReady(pod) &&
  !hasEnded(pod) &&
  !pod.metadata.deletionTimestamp &&
  statusesOf(pod).length > 0 &&
  statusesOf(pod).every(
    ({ state }) => !state?.waiting || /^(ContainerCreating|PodInitializing)$/.test(state.waiting.reason ?? ''),
  ) &&
  statusesOf(pod).every(({ state }) => (state?.terminated?.exitCode ?? 0) === 0);
