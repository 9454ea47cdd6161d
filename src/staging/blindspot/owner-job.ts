import type { KubeObject } from '../../kube/objects.ts';
import { agentContainer } from '../../probe/agent.ts';
import { jobOf, runLabels } from '../../probe/job.ts';
import type { Placement } from '../../probe/placement.ts';
import { undoAnnotation } from '../../workload/agent/undo.ts';
import type { ClusterConnection } from '../connection.ts';
import type { JournalEntry } from './journal.ts';

/**
 * Creates the Job that owns the run's other objects, so that the cluster deletes them all after the Job's deadline.
 * The Job holds a copy of the journal entry. It has no pod until its parallelism is raised, which starts the restorer.
 * Returns the metadata to put on the objects that it owns.
 */
export async function createOwnerJob(
  { kube, image, runId }: ClusterConnection,
  { service, undo, hasPods, namespaces: [namespace = ''] }: JournalEntry,
  {
    ttl = 0,
    seconds,
    placement,
    suffix = '',
  }: { ttl?: number; seconds: number; placement: Placement; suffix?: string },
): Promise<KubeObject['metadata']> {
  const name = `faultdrill-${undo ? 'restorer' : 'shadow'}-${runId}${suffix}`;
  const job = jobOf({
    name,
    runId,
    seconds,
    placement,
    serviceAccountName: name,
    container: agentContainer(image, 'restorer', { undo, seconds: ttl }),
  });
  const created = await kube.in(namespace).create({
    ...job,
    metadata: { ...job.metadata, annotations: { [undoAnnotation]: JSON.stringify({ service, undo, hasPods }) } },
    spec: { ...job.spec, parallelism: 0, completions: 1, backoffLimit: 20 },
  });
  const owner = { apiVersion: 'batch/v1', kind: 'Job', name, uid: created.metadata.uid ?? '' };
  return { name, labels: runLabels(runId), ownerReferences: [owner] };
}
