import type { Home } from '../../cluster/home.ts';
import { ApiError, type KubeObject, type Service, tolerate } from '../../kube/objects.ts';
import { runLabel } from '../../probe/job.ts';
import { waitFor } from '../../util/poll.ts';
import { Problem, UsageProblem } from '../../util/problem.ts';
import {
  nextUndoPatch,
  originalPortsOf,
  type UndoRecord,
  undoAnnotation,
  undoManager,
} from '../../workload/agent/undo.ts';
import type { ClusterConnection } from '../connection.ts';
import { deleteEntry, type JournalEntry } from './journal.ts';

export interface RestoreResult {
  namespace: string;
  service: string;
  /** `shadow` means that the real Service was never changed. */
  outcome: 'restored' | 'as-it-was' | 'edited' | 'gone' | 'shadow';
  message: string;
}

export function patchService(
  { api }: ClusterConnection,
  { namespace, service }: UndoRecord,
  body: object,
): Promise<unknown> {
  return api(`/api/v1/namespaces/${namespace}/services/${service}?fieldManager=${undoManager}`, {
    method: 'PATCH',
    body,
  });
}

/** The field manager, other than faultdrill, that last wrote a targetPort. */
export function lastEditorOf({ metadata }: Service): string | undefined {
  const writers = metadata.managedFields?.filter(
    ({ manager, fieldsV1 }) => manager !== undoManager && JSON.stringify(fieldsV1).includes('"f:targetPort"'),
  );
  return writers?.sort((a, b) => (a.time ?? '').localeCompare(b.time ?? '')).at(-1)?.manager;
}

export const hasOriginalPorts = (live: Service, undo: UndoRecord): boolean =>
  live.spec.ports?.length === undo.ports.length &&
  originalPortsOf(live, undo).every((original, index) => original?.targetPort === live.spec.ports?.[index]?.targetPort);

async function restoreService(
  cluster: ClusterConnection,
  undo: UndoRecord,
): Promise<Pick<RestoreResult, 'outcome' | 'message'>> {
  const read = () => cluster.kube.in(undo.namespace).get('Service', undo.service);
  let live = await read();
  const wasBroken = live?.spec.ports?.some(({ targetPort }) => targetPort === undo.closed);
  for (let tries = 0, patch = nextUndoPatch(live, undo); patch; tries += 1, patch = nextUndoPatch(live, undo)) {
    if (tries === 20)
      throw new Problem(
        `Service ${undo.service} keeps changing, so it could not be restored.`,
        'Run `faultdrill restore` again.',
      );
    await patchService(cluster, undo, patch).catch(tolerate(404, 409));
    live = await read();
  }
  if (live?.metadata.uid !== undo.uid)
    return {
      outcome: 'gone',
      message: 'The Service was deleted or recreated during the run, so faultdrill did not change it.',
    };
  if (!hasOriginalPorts(live, undo))
    return {
      outcome: 'edited',
      message: `The Service's ports were edited by ${lastEditorOf(live) ?? 'someone else'} during the run, and that edit was kept.`,
    };
  return wasBroken
    ? { outcome: 'restored', message: 'The Service was restored.' }
    : { outcome: 'as-it-was', message: 'The Service already has its original ports.' };
}

/** Restores the Service, deletes the objects that the run created, and only then deletes the journal entry. */
export async function restore(cluster: ClusterConnection, home: Home, entry: JournalEntry): Promise<RestoreResult> {
  const { id, undo, namespaces, service, context, server } = entry;
  if (server !== cluster.access.server) {
    throw new UsageProblem(
      `Context ${context} now points to ${cluster.access.server}, but the run on ${service} used ${server}.`,
      'Give --kubeconfig and --context for that cluster.',
    );
  }
  const result = undo
    ? await restoreService(cluster, undo)
    : {
        outcome: 'shadow' as const,
        message: entry.hasPods ? 'The shadows were deleted.' : 'The shadow Service was deleted.',
      };
  const removeAll = async (kinds: string[], where: string[]) => {
    const removeOnce = async () => {
      const lists = where.flatMap((namespace) =>
        kinds.map((kind) => cluster.kube.in(namespace).list(kind, { [runLabel]: id })),
      );
      const left: KubeObject[] = (await Promise.all(lists)).flat();
      // Deleting a Job or a Deployment also deletes its pods.
      for (const { kind, metadata } of left.filter((object) => object.kind !== 'Pod'))
        await cluster.kube.in(metadata.namespace ?? '').remove(kind, metadata.name);
      return left[0] && `${left[0].kind} ${left[0].metadata.name} still exists`;
    };
    // Other errors may pass, but a missing permission does not.
    let refusal: unknown;
    const noteRefusal = (error: unknown) => {
      refusal = error;
      return tolerate(403)(error);
    };
    await waitFor(`the objects of run ${id} to be deleted`, () => removeOnce().catch(noteRefusal), 60);
    if (refusal instanceof ApiError && refusal.code === 403) throw refusal;
  };
  if (entry.hasPods) await removeAll(['Deployment', 'Ingress', 'NetworkPolicy'], namespaces.slice(0, 1));
  await removeAll(['Job', 'Pod'], namespaces);
  await removeAll(undo ? ['RoleBinding', 'Role', 'ServiceAccount'] : ['Service'], namespaces.slice(0, 1));
  // A restorer that was still starting may have annotated the Service after the first restore.
  if (undo) await restoreService(cluster, undo);
  await deleteEntry(home, id);
  return { namespace: namespaces[0] ?? '', service, ...result };
}

/** The runs that are recorded in the cluster's Jobs, including runs started from other machines. */
export async function entriesInCluster(
  { api, access }: ClusterConnection,
  namespace?: string,
): Promise<JournalEntry[]> {
  const scope = namespace ? `namespaces/${encodeURIComponent(namespace)}/` : '';
  const { items } = await api<{ items: KubeObject[] }>(`/apis/batch/v1/${scope}jobs?labelSelector=${runLabel}`);
  return items.flatMap(({ metadata }) => {
    const text = metadata.annotations?.[undoAnnotation];
    const { service, undo, hasPods }: Pick<JournalEntry, 'service' | 'undo' | 'hasPods'> = JSON.parse(text ?? '{}');
    const id = metadata.labels?.[runLabel] ?? '';
    // Ignore a record that points outside its own namespace. Otherwise anyone who can create a Job could make an
    // admin's `restore` patch a Service in another namespace.
    if (
      !text ||
      !/^\w+$/.test(id) ||
      (undo && (undo.namespace !== metadata.namespace || !/^[a-z0-9-]+$/.test(undo.service)))
    )
      return [];
    return [
      {
        id,
        service,
        undo,
        hasPods,
        namespaces: [metadata.namespace ?? ''],
        kubeconfig: access.kubeconfig,
        context: access.context,
        server: access.server,
      },
    ];
  });
}
