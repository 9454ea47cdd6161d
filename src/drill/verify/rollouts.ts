import type { DrillContext } from '../../api/app.ts';
import type { Pending } from '../../api/fault.ts';
import { dryRunPod } from '../../api/live.ts';
import { isCheckPod } from '../../kube/check-pod.ts';
import { titleOf } from '../../kube/kinds.ts';
import { type Controller, hasCondition, hasEnded, isReady, type Pod, selects } from '../../kube/objects.ts';
import { unfinished } from '../../kube/rollout.ts';
import { ownerOf, withClaims } from '../../kube/workload.ts';
import type { StuckLimits } from './stuck-pods.ts';
import { PodWatch, statusesOf } from './stuck-pods.ts';

/** Finds rollouts that are still making progress. */
export class RolloutWatch {
  readonly #context: DrillContext;
  readonly #pods: PodWatch;
  #wasMoving = false;

  constructor(context: DrillContext, limits: StuckLimits) {
    this.#context = context;
    this.#pods = new PodWatch(context, limits);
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
      .filter((pod) => !pod.metadata.deletionTimestamp && !isCheckPod(pod))
      .filter((pod) => !isReady(pod) && !hasEnded(pod));
    const mayGetRoom = pods.some(({ metadata }) => metadata.deletionTimestamp);
    const areStuck = await Promise.all(waiting.map((pod) => this.#pods.isStuck(pod, mayGetRoom)));
    const stuck = waiting.filter((_pod, index) => areStuck[index]);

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
}

/** Just after a pod is deleted, its controller's status still counts it as ready. */
function staleStatus({ metadata: { name }, status }: Controller, pods: Pod[]): string | undefined {
  // A pod's name begins with its controller's, which is shortened if it is long.
  const ready = pods.filter((pod) => pod.metadata.name.startsWith(name.slice(0, 40)) && isReady(pod));
  return ready.length < (status?.readyReplicas ?? 0) ? `${name} has not replaced a pod yet` : undefined;
}
