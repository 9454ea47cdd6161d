import type { Controller } from './objects.ts';

/** Describes what a controller's rollout still has to do. Returns undefined once the rollout is complete. */
export function unfinished(controller: Controller): string | undefined {
  const { kind, metadata, status } = controller;
  const name = `${kind} ${metadata.name}`;
  const { wanted, existing, updated, ready } = countsOf(controller);
  if ((status?.observedGeneration ?? 0) < (metadata.generation ?? 0))
    return `${name} has a change that its controller has not seen yet`;
  if (updated < wanted) return `${name} has ${updated} of ${wanted} pods up to date`;
  if (existing > wanted) return `${name} still has old pods`;
  if (ready < wanted) return `${name} has ${ready} of ${wanted} pods ready`;
  return undefined;
}

function countsOf({ kind, spec, status = {} }: Controller) {
  const { replicas = 0, readyReplicas = 0, updatedReplicas = 0 } = status;
  // With OnDelete or a partition, the controller leaves old pods running on purpose.
  const replacesAll = spec.updateStrategy?.type !== 'OnDelete' && !spec.updateStrategy?.rollingUpdate?.partition;
  if (kind === 'DaemonSet') {
    const { desiredNumberScheduled: wanted = 0, currentNumberScheduled: existing = 0, numberReady: ready = 0 } = status;
    return { wanted, existing, ready, updated: replacesAll ? (status.updatedNumberScheduled ?? 0) : existing };
  }
  const rolls = kind === 'Deployment' || (kind === 'StatefulSet' && replacesAll);
  return {
    wanted: spec.replicas ?? 1,
    existing: replicas,
    ready: readyReplicas,
    updated: rolls ? updatedReplicas : replicas,
  };
}

/** Whether a Deployment's rollout keeps every old pod until a new one is ready. */
export function needsRoomToRoll({ spec: { strategy, replicas = 1 } }: Controller): boolean {
  if (strategy?.type !== 'RollingUpdate') return false;
  const { maxSurge = '25%', maxUnavailable = '25%' } = strategy.rollingUpdate ?? {};
  const countOf = (value: string | number) =>
    typeof value === 'number' ? value : (Number.parseInt(value, 10) * replicas) / 100;
  // Kubernetes rounds the surge up, and the other number down.
  return countOf(maxSurge) > 0 && countOf(maxUnavailable) < 1;
}
