import { once } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import { type Service, tolerate } from '../../kube/objects.ts';
import { inCluster } from '../in-cluster.ts';
import { log } from '../log.ts';
import {
  nextUndoPatch,
  type UndoAnnotation,
  type UndoRecord,
  undoAnnotation,
  undoAnnotationOf,
  undoManager,
} from './undo.ts';

let isStopping = false;

/** The undo starts this long before the deadline, so that it is finished in time. */
const leadMs = 1500;

/**
 * Annotates the Service, which proves that this pod may patch it. Then restores the Service at the deadline, or
 * immediately on SIGTERM.
 */
export async function restorer({ undo, seconds }: { undo: UndoRecord; seconds: number }): Promise<string> {
  const stopped = once(process, 'SIGTERM').then(() => (isStopping = true));
  const path = `services/${undo.service}`;
  const read = () => inCluster<Service>(path).catch(tolerate(404));
  const write = (patch: object) => inCluster(`${path}?fieldManager=${undoManager}`, patch);

  // A replacement pod keeps the deadline that the first pod wrote.
  const annotation = await retry(async (): Promise<Partial<UndoAnnotation> | undefined> => {
    const live = await read();
    if (live?.metadata.uid !== undo.uid) return undefined;
    const isBroken = live.spec.ports?.some(({ targetPort }) => targetPort === undo.closed);
    if (isBroken || undoAnnotationOf(live)) return undoAnnotationOf(live);
    const created = { ...undo, until: new Date(Date.now() + seconds * 1000).toISOString() };
    await write({
      metadata: {
        resourceVersion: live.metadata.resourceVersion,
        annotations: { [undoAnnotation]: JSON.stringify(created) },
      },
    });
    return created;
  });
  if (annotation?.id === undo.id) {
    log(`will restore ${path} by ${annotation.until}`);
    await Promise.race([pause(Date.parse(annotation.until ?? '') - leadMs - Date.now()), stopped]);
  }
  await retry(async () => {
    for (;;) {
      const patch = nextUndoPatch(await read(), undo);
      if (!patch) return;
      await write(patch);
    }
  });
  return 'restored';
}

/** Retries until the work succeeds. The Job's activeDeadlineSeconds is the time limit. */
async function retry<T>(work: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      log(`error: ${(error as Error).message}`);
      // The ServiceAccount is deleted with the Job, and `restore` deletes the Job only after it has restored the
      // Service.
      if (isStopping && /unauthorized|forbidden/i.test((error as Error).message)) throw error;
      await pause(300);
    }
  }
}
