import type { DrillContext } from '../../api/app.ts';
import type { Pending } from '../../api/fault.ts';
import { dryRunPod } from '../../api/live.ts';
import { titleOf } from '../../kube/kinds.ts';
import {
  type Controller,
  checkPodPrefix,
  hasCondition,
  hasEnded,
  isReady,
  type Pod,
  selects,
} from '../../kube/objects.ts';
import { unfinished } from '../../kube/rollout.ts';
import { ownerOf, withClaims } from '../../kube/workload.ts';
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

/** Finds rollouts that are still making progress. It uses only its own clock, because the cluster's may differ. */
export class RolloutWatch {
  readonly #context: DrillContext;
  readonly #limits: StuckLimits;
  readonly #since = new Map<string, number>();
  readonly #restarts = new Map<string, number>();
  #wasMoving = false;

  constructor(context: DrillContext, limits: StuckLimits) {
    this.#context = context;
    this.#limits = limits;
  }

  async pending(): Promise<Pending | undefined> {
    const { kube, kubectl } = this.#context;
    const kinds = ['Deployment', 'ReplicationController', 'StatefulSet', 'DaemonSet'] as const;
    // While a pod is starting, the controllers do not matter, and listing them would slow that pod down.
    const [pods, ...controllers] = await Promise.all([
      kube.list('Pod'),
      ...(this.#wasMoving ? [] : kinds).map((kind) => kube.list(kind)),
    ]);
    const waiting = pods
      .filter(({ metadata }) => !metadata.deletionTimestamp && !metadata.name.startsWith(checkPodPrefix))
      .filter((pod) => !isReady(pod) && !hasEnded(pod));
    const mayGetRoom = pods.some(({ metadata }) => metadata.deletionTimestamp);
    const lacking = await Promise.all(waiting.map((pod) => this.#lacksVolume(pod)));
    const stuck = waiting.filter((pod, index) => lacking[index] || this.#isStuck(pod, mayGetRoom));

    const moving = waiting.find((pod) => !stuck.includes(pod));
    this.#wasMoving = Boolean(moving);
    if (!moving && controllers.length === 0) return this.pending();
    if (moving) {
      const reason = statusesOf(moving).find(({ state }) => state?.waiting)?.state?.waiting?.reason;
      const { name, ownerReferences } = moving.metadata;
      const what = `pod ${name} is not ready yet${reason ? ` (${reason})` : ''}`;
      return {
        what,
        stage: `${ownerOf(moving) ?? name} ${reason}`,
        nudge: ownerReferences && `${kubectl} delete pod ${name}`,
      };
    }
    for (const controller of controllers.flat()) {
      const what = unfinished(controller) ?? staleStatus(controller, pods);
      if (!what || (await this.#isBlocked(controller, stuck))) continue;
      return {
        what,
        stage: `${titleOf(controller)} ${controller.status?.updatedReplicas} ${controller.status?.readyReplicas}`,
        nudge:
          controller.kind === 'Deployment'
            ? `${kubectl} rollout restart deployment/${controller.metadata.name}`
            : undefined,
      };
    }
    return undefined;
  }

  async #isBlocked(controller: Controller, stuck: Pod[]): Promise<boolean> {
    const { kind, metadata, spec, status } = controller;
    if ((status?.observedGeneration ?? 0) < (metadata.generation ?? 0)) return false;
    // Stuck pods of an earlier revision do not block the rollout, because they are about to be replaced.
    const hasBegun = kind !== 'Deployment' || Boolean(status?.updatedReplicas);
    const hasStuck = stuck.some((pod) => selects(spec.template.metadata?.labels, pod.metadata.labels));
    if (spec.paused || (hasBegun && hasStuck)) return true;
    // A controller whose pod was refused backs off for minutes. It is blocked only if a pod would still be refused.
    // A StatefulSet and a DaemonSet report a refusal only in an event.
    const hasNoPod =
      ['StatefulSet', 'DaemonSet'].includes(kind) && !status?.replicas && !status?.currentNumberScheduled;
    const mayBeRefused = hasNoPod || hasCondition(status?.conditions, 'ReplicaFailure');
    return mayBeRefused && typeof (await dryRunPod(this.#context, withClaims(controller))) === 'string';
  }

  /** The kubelet waits for ever for a volume's ConfigMap or Secret, and says so only in an event. */
  async #lacksVolume({ spec, status }: Pod): Promise<boolean> {
    const sources = (status?.phase === 'Pending' ? (spec?.volumes ?? []) : []).flatMap(({ configMap, secret }) => [
      ...(configMap && !configMap.optional ? [this.#context.kube.get('ConfigMap', configMap.name)] : []),
      ...(secret && !secret.optional ? [this.#context.kube.get('Secret', secret.secretName)] : []),
    ]);
    return (await Promise.all(sources)).includes(undefined);
  }

  #isStuck(pod: Pod, mayGetRoom: boolean): boolean {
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

/** Just after a pod is deleted, its controller's status still counts it as ready. */
function staleStatus({ metadata: { name }, status }: Controller, pods: Pod[]): string | undefined {
  // A pod's name begins with its controller's, which is shortened if it is long.
  const ready = pods.filter((pod) => pod.metadata.name.startsWith(name.slice(0, 40)) && isReady(pod));
  return ready.length < (status?.readyReplicas ?? 0) ? `${name} has not replaced a pod yet` : undefined;
}

export const statusesOf = ({ status }: Pod) => [
  ...(status?.initContainerStatuses ?? []),
  ...(status?.containerStatuses ?? []),
];
