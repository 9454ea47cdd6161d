// The undo of `blindspot --in-place`. The command line and the restorer in the cluster both work from this.
import type { Service } from '../../kube/objects.ts';

export const undoAnnotation = 'faultdrill/undo';
export const undoManager = 'faultdrill-blindspot';

export interface Undo {
  id: string;
  namespace: string;
  service: string;
  uid: string;
  /** The closed port that every targetPort is turned to. */
  closed: number;
  ports: { port: number; protocol?: string; targetPort: number | string }[];
}

/** What the restorer writes on the Service. No break is made without it, and it goes with the last step of the undo. */
export interface Mark extends Undo {
  /** By the cluster's clock. */
  until: string;
}

export function markOn({ metadata }: Service): Partial<Mark> | undefined {
  const text = metadata.annotations?.[undoAnnotation];
  try {
    return text === undefined ? undefined : { ...JSON.parse(text) };
  } catch {
    return {};
  }
}

export type Patch = { op: string; path: string; value?: unknown }[];

/** The API server refuses the patch if anyone has written since `live` was read. */
export const unlessChanged = (live: Service, steps: Patch): Patch => [
  { op: 'replace', path: '/metadata/resourceVersion', value: live.metadata.resourceVersion },
  ...steps,
];

/** What each of the Service's ports had, by position in the live Service. */
export const originalsIn = (live: Service, undo: Undo): (Undo['ports'][number] | undefined)[] =>
  (live.spec.ports ?? []).map((now, index, all) => {
    const same = undo.ports.find(({ port, protocol }) => port === now.port && protocol === now.protocol);
    // Someone may have renumbered the port, and left our targetPort in it.
    return same ?? (all.length === undo.ports.length ? undo.ports[index] : undefined);
  });

/** The next patch of the undo, or nothing once it is done. Only what still holds our own value is put back. */
export function nextUndoStep(live: Service | undefined, undo: Undo): Patch | undefined {
  if (live?.metadata.uid !== undo.uid) return undefined;
  const mark = markOn(live);
  // Another run has the Service now, so ours is long over.
  if (mark && mark.id !== undo.id) return undefined;
  const steps = originalsIn(live, undo).flatMap((original, index) =>
    original && live.spec.ports?.[index]?.targetPort === undo.closed
      ? [{ op: 'replace', path: `/spec/ports/${index}/targetPort`, value: original.targetPort }]
      : [],
  );
  if (steps.length > 0) return unlessChanged(live, steps);
  if (!mark) return undefined;
  // Left as a manager of targetPort, we would be in the way of the owner's next server-side apply.
  const managers = live.metadata.managedFields?.filter(({ manager }) => manager !== undoManager) ?? [];
  return unlessChanged(live, [
    { op: 'remove', path: `/metadata/annotations/${undoAnnotation.replace('/', '~1')}` },
    ...(managers.length > 0 ? [{ op: 'replace', path: '/metadata/managedFields', value: managers }] : []),
  ]);
}
