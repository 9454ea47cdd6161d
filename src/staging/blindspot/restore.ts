import type { Home } from '../../cluster/home.ts';
import { tolerate } from '../../kube/api.ts';
import type { KubeObject, Service } from '../../kube/objects.ts';
import { runLabel } from '../../probe/job.ts';
import { waitFor } from '../../util/poll.ts';
import { exit, Problem } from '../../util/problem.ts';
import { nextUndoStep, originalsIn, type Undo, undoAnnotation, undoManager } from '../../workload/agent/undo.ts';
import type { Staging } from '../reach.ts';
import { dropEntry, type Entry } from './journal.ts';

export interface Restored {
  namespace: string;
  service: string;
  /** `shadow` means that the real Service was never touched. */
  outcome: 'restored' | 'as-it-was' | 'edited' | 'gone' | 'shadow';
  message: string;
}

export function patchService({ api }: Staging, { namespace, service }: Undo, body: object): Promise<unknown> {
  return api(`/api/v1/namespaces/${namespace}/services/${service}?fieldManager=${undoManager}`, {
    method: 'PATCH',
    body,
  });
}

/** Who other than us last wrote a targetPort. */
export function editorOf({ metadata }: Service): string | undefined {
  const writers = metadata.managedFields?.filter(
    ({ manager, fieldsV1 }) => manager !== undoManager && JSON.stringify(fieldsV1).includes('"f:targetPort"'),
  );
  return writers?.sort((a, b) => (a.time ?? '').localeCompare(b.time ?? '')).at(-1)?.manager;
}

export const isAsItWas = (live: Service, undo: Undo): boolean =>
  live.spec.ports?.length === undo.ports.length &&
  originalsIn(live, undo).every((original, index) => original?.targetPort === live.spec.ports?.[index]?.targetPort);

async function putBack(staging: Staging, undo: Undo): Promise<Pick<Restored, 'outcome' | 'message'>> {
  const read = () => staging.kube.in(undo.namespace).get('Service', undo.service);
  let live = await read();
  const wasBroken = live?.spec.ports?.some(({ targetPort }) => targetPort === undo.closed);
  for (let tries = 0, step = nextUndoStep(live, undo); step; tries += 1, step = nextUndoStep(live, undo)) {
    if (tries === 20)
      throw new Problem(
        `Service ${undo.service} keeps changing, so it could not be restored.`,
        'Run `faultdrill restore` again.',
      );
    await patchService(staging, undo, step).catch(tolerate(404, 409));
    live = await read();
  }
  if (live?.metadata.uid !== undo.uid)
    return { outcome: 'gone', message: 'It was deleted or made anew meanwhile, and is left alone.' };
  if (!isAsItWas(live, undo))
    return {
      outcome: 'edited',
      message: `Its ports were edited meanwhile by ${editorOf(live) ?? 'someone else'}, and that edit is kept.`,
    };
  return wasBroken
    ? { outcome: 'restored', message: 'It is restored.' }
    : { outcome: 'as-it-was', message: 'It is as it was.' };
}

/** Puts the Service back, removes all that the run made, and only then forgets the run. */
export async function restore(staging: Staging, home: Home, entry: Entry): Promise<Restored> {
  const { id, undo, namespaces, service, context, server } = entry;
  if (server !== staging.access.server) {
    throw new Problem(
      `Context ${context} now leads to ${staging.access.server}, and the run on ${service} was made on ${server}.`,
      'Give --kubeconfig and --context for that cluster.',
      exit.usage,
    );
  }
  const result = undo
    ? await putBack(staging, undo)
    : { outcome: 'shadow' as const, message: 'Its shadow is removed.' };
  const removeAll = (kinds: string[], where: string[]) =>
    waitFor(
      `what run ${id} made to go`,
      async () => {
        const lists = where.flatMap((namespace) =>
          kinds.map((kind) => staging.kube.in(namespace).list(kind, { [runLabel]: id })),
        );
        const left: KubeObject[] = (await Promise.all(lists)).flat();
        // Pods go with their Jobs.
        for (const { kind, metadata } of left.filter((object) => object.kind !== 'Pod'))
          await staging.kube.in(metadata.namespace ?? '').remove(kind, metadata.name);
        return left[0] && `${left[0].kind} ${left[0].metadata.name} is still there`;
      },
      60,
    );
  await removeAll(['Job', 'Pod'], namespaces);
  await removeAll(undo ? ['RoleBinding', 'Role', 'ServiceAccount'] : ['Service'], namespaces.slice(0, 1));
  // A restorer that was only just starting may have marked the Service since.
  if (undo) await putBack(staging, undo);
  await dropEntry(home, id);
  return { namespace: namespaces[0] ?? '', service, ...result };
}

/** Runs that the cluster itself has a record of, whichever machine began them. */
export async function entriesOn({ api, access }: Staging, namespace?: string): Promise<Entry[]> {
  const scope = namespace ? `namespaces/${encodeURIComponent(namespace)}/` : '';
  const { items } = await api<{ items: KubeObject[] }>(`/apis/batch/v1/${scope}jobs?labelSelector=${runLabel}`);
  return items.flatMap(({ metadata }) => {
    const text = metadata.annotations?.[undoAnnotation];
    const { service, undo }: Pick<Entry, 'service' | 'undo'> = JSON.parse(text ?? '{}');
    const id = metadata.labels?.[runLabel] ?? '';
    // Whoever can make a Job in one namespace must not be able to aim an admin's `restore` at another.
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
        namespaces: [metadata.namespace ?? ''],
        kubeconfig: access.kubeconfig,
        context: access.context,
        server: access.server,
      },
    ];
  });
}
