import type { Controller } from './objects.ts';

/** How far a controller is from having all its replicas, and only them, current and ready. Undefined once it has. */
export function unfinished({ kind, metadata, spec, status = {} }: Controller): string | undefined {
  const name = `${kind} ${metadata.name}`;
  const wanted = spec.replicas ?? 1;
  const { observedGeneration = 0, replicas = 0, readyReplicas = 0 } = status;
  const updated = kind === 'Deployment' ? (status.updatedReplicas ?? 0) : replicas;
  if (observedGeneration < (metadata.generation ?? 0)) return `${name} has a change that is not yet taken up`;
  if (updated < wanted) return `${name} has ${updated} of ${wanted} pods up to date`;
  if (replicas > wanted) return `${name} still has pods that are due to go`;
  if (readyReplicas < wanted) return `${name} has ${readyReplicas} of ${wanted} pods ready`;
  return undefined;
}
