import { once } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import type { Service } from '../../kube/objects.ts';
import { inCluster } from '../in-cluster.ts';
import { log } from '../log.ts';
import { type Mark, markOn, nextUndoStep, type Undo, undoAnnotation, undoManager } from './undo.ts';

let isStopping = false;

/** It starts the undo this long before the deadline, so as to have finished by then. */
const leadMs = 1500;

/** Marks the Service, which proves its rights, and puts it back at the deadline, or at once if it is told to stop. */
export async function restorer({ undo, seconds }: { undo: Undo; seconds: number }): Promise<string> {
  const stopped = once(process, 'SIGTERM').then(() => (isStopping = true));
  const path = `services/${undo.service}`;
  const read = () =>
    inCluster<Service>(path).catch((error: Error) =>
      /not found/.test(error.message) ? undefined : Promise.reject(error),
    );
  const write = (patch: object) => inCluster(`${path}?fieldManager=${undoManager}`, patch);

  // A pod that takes another's place keeps that one's deadline.
  const mark = await persist(async (): Promise<Partial<Mark> | undefined> => {
    const live = await read();
    if (live?.metadata.uid !== undo.uid) return undefined;
    const isBroken = live.spec.ports?.some(({ targetPort }) => targetPort === undo.closed);
    if (isBroken || markOn(live)) return markOn(live);
    const made = { ...undo, until: new Date(Date.now() + seconds * 1000).toISOString() };
    await write({
      metadata: {
        resourceVersion: live.metadata.resourceVersion,
        annotations: { [undoAnnotation]: JSON.stringify(made) },
      },
    });
    return made;
  });
  if (mark?.id === undo.id) {
    log(`will restore ${path} by ${mark.until}`);
    await Promise.race([pause(Date.parse(mark.until ?? '') - leadMs - Date.now()), stopped]);
  }
  await persist(async () => {
    for (let step = nextUndoStep(await read(), undo); step; step = nextUndoStep(await read(), undo)) await write(step);
  });
  return 'restored';
}

/** The Job's own deadline bounds this. */
async function persist<T>(work: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      log(`error: ${(error as Error).message}`);
      // Its account goes with its Job, which `restore` removes only once the Service is back.
      if (isStopping && /unauthorized|forbidden/i.test((error as Error).message)) throw error;
      await pause(300);
    }
  }
}
