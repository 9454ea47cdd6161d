import { jobState, logOf } from '../../probe/job.ts';
import type { Placement } from '../../probe/placement.ts';
import { poll } from '../../util/poll.ts';
import { Problem } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import { type UndoRecord, undoAnnotationOf, unlessChanged } from '../../workload/agent/undo.ts';
import type { ClusterConnection } from '../connection.ts';
import type { Fault } from './fault.ts';
import type { JournalEntry } from './journal.ts';
import { createOwnerJob } from './owner-job.ts';
import { hasOriginalPorts, lastEditorOf, patchService } from './restore.ts';

/** How long the restorer may take to start. */
const startSeconds = 120;
/** How long after the deadline the restorer keeps retrying if the API server is unreachable. */
const retrySeconds = 3600;

export function inPlaceFault(
  cluster: ClusterConnection,
  entry: JournalEntry,
  undo: UndoRecord,
  { ttl, placement }: { ttl: number; placement: Placement },
  progress: Progress,
): Fault {
  const read = () => cluster.kube.in(undo.namespace).get('Service', undo.service);
  return {
    name: undo.service,
    async inject() {
      await progress.step('Starting the restorer, and checking its permissions', () =>
        startRestorer(cluster, entry, undo, ttl, placement),
      );
      const live = await read();
      if (!live || undoAnnotationOf(live)?.id !== undo.id || !hasOriginalPorts(live, undo))
        throw new Problem(
          `Service ${undo.service} was changed during the run, so nothing was broken.`,
          'Run the command again when nobody else is changing the Service.',
        );
      // The patch is rejected if the Service changed after that read, for example because the restorer has already
      // finished and removed its annotation.
      const steps = undo.ports.map((_port, index) => ({
        op: 'replace',
        path: `/spec/ports/${index}/targetPort`,
        value: undo.closed,
      }));
      await progress.step(`Breaking ${undo.service} for at most ${ttl} s`, () =>
        patchService(cluster, undo, unlessChanged(live, steps)),
      );
    },
    async lapse() {
      const live = await read();
      if (live?.metadata.uid !== undo.uid) return 'The Service was deleted during the run.';
      if (live.spec.ports?.every(({ targetPort }) => targetPort === undo.closed)) return undefined;
      const editor = lastEditorOf(live);
      if (!editor) return `The time limit of ${ttl} s passed, and the Service was restored. Use a longer --ttl.`;
      return hasOriginalPorts(live, undo)
        ? `The fault was reverted by ${editor}, as a GitOps controller does. Pause its sync for this Service, or leave out --in-place.`
        : `The Service's ports were edited by ${editor} during the run.`;
    },
  };
}

/** Returns when the restorer has annotated the Service, which needs the same permissions as the undo. */
async function startRestorer(
  cluster: ClusterConnection,
  entry: JournalEntry,
  undo: UndoRecord,
  ttl: number,
  placement: Placement,
): Promise<void> {
  const kube = cluster.kube.in(undo.namespace);
  const metadata = await createOwnerJob(cluster, entry, { ttl, placement, seconds: startSeconds + ttl + retrySeconds });
  const { name } = metadata;
  const apiGroup = 'rbac.authorization.k8s.io';
  const rules = [{ apiGroups: [''], resources: ['services'], resourceNames: [undo.service], verbs: ['get', 'patch'] }];
  await kube.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata });
  await kube.create({ apiVersion: `${apiGroup}/v1`, kind: 'Role', metadata, rules });
  await kube.create({
    apiVersion: `${apiGroup}/v1`,
    kind: 'RoleBinding',
    metadata,
    roleRef: { apiGroup, kind: 'Role', name },
    subjects: [{ kind: 'ServiceAccount', name, namespace: undo.namespace }],
  });
  await kube.patch('Job', name, { spec: { parallelism: 1 } });

  const readState = async () => {
    const [live, state] = await Promise.all([
      kube.get('Service', undo.service),
      jobState(cluster.api, cluster.kube, undo.namespace, name),
    ]);
    const log = state.pod?.status?.phase === 'Running' ? await logOf(cluster.api, state.pod, 'restorer') : '';
    const errors = log.split('\n').filter((line) => line.includes(' error: '));
    const failed = state.pod?.status?.phase === 'Failed' ? 'its pod failed' : undefined;
    return {
      isAnnotated: live && undoAnnotationOf(live)?.id === undo.id,
      blocker: state.blocker ?? failed ?? errors[2],
    };
  };
  const { isAnnotated, blocker } = await poll(readState, (seen) => Boolean(seen.isAnnotated || seen.blocker), {
    seconds: startSeconds,
    everyMs: 150,
  });
  if (!isAnnotated)
    throw new Problem(
      `The restorer did not show that it can patch the Service, so nothing was broken: ${blocker ?? 'it did not start'}`,
      'Check that the cluster can run the --probe-image, and that pods in that namespace can reach the API server.',
    );
}
