import type { KubeObject, Service } from '../../kube/objects.ts';
import { agentContainer } from '../../probe/agent.ts';
import { jobOf, runLabels } from '../../probe/job.ts';
import { undoAnnotation } from '../../workload/agent/undo.ts';
import type { Staging } from '../reach.ts';
import type { Entry } from './journal.ts';

/** The Service that is broken: the real one, or its shadow. */
export interface Subject {
  name: string;
  /** Readies the break, and makes it. */
  breakIt(): Promise<void>;
  /** Why the fault is no longer in place, if it is not. */
  lapse(): Promise<string | undefined>;
}

/**
 * A Job that owns all else that the run makes, so that the cluster removes everything when the Job's time is up. It
 * holds a copy of the journal entry, and has no pod until its parallelism is raised. Returns metadata for what it owns.
 */
export async function makeKeeper(
  { kube, image, runId }: Staging,
  { service, undo, namespaces: [namespace = ''] }: Entry,
  ttl: number,
  seconds: number,
): Promise<KubeObject['metadata']> {
  const name = `faultdrill-${undo ? 'restorer' : 'shadow'}-${runId}`;
  const job = jobOf({
    name,
    runId,
    seconds,
    serviceAccountName: name,
    container: agentContainer(image, 'restorer', { undo, seconds: ttl }),
  });
  const made = await kube.in(namespace).create({
    ...job,
    metadata: { ...job.metadata, annotations: { [undoAnnotation]: JSON.stringify({ service, undo }) } },
    spec: { ...job.spec, parallelism: 0, completions: 1, backoffLimit: 20 },
  });
  const owner = { apiVersion: 'batch/v1', kind: 'Job', name, uid: made.metadata.uid ?? '' };
  return { name, labels: runLabels(runId), ownerReferences: [owner] };
}

/** A port above the range that Linux hands out, which the Service does not use. */
export function closedPortFor({ spec }: Service, declared: number[]): number {
  const used = new Set([...declared, ...(spec.ports ?? []).map(({ targetPort }) => targetPort)]);
  let port = 64_999;
  while (used.has(port)) port -= 1;
  return port;
}
