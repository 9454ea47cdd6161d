// How to undo `blindspot --in-place`. Both the CLI and the restorer pod use this code.
import type { Service } from '../../kube/objects.ts';

export const undoAnnotation = 'faultdrill/undo';
export const undoManager = 'faultdrill-blindspot';

export interface UndoRecord {
  id: string;
  namespace: string;
  service: string;
  uid: string;
  /** The closed port that every targetPort is set to. */
  closed: number;
  ports: { port: number; protocol?: string; targetPort: number | string }[];
}

/**
 * The annotation that the restorer writes on the Service. The Service is never broken without it, and the last patch of
 * the undo removes it.
 */
export interface UndoAnnotation extends UndoRecord {
  /** The deadline, by the cluster's clock. */
  until: string;
}

export function undoAnnotationOf({ metadata }: Service): Partial<UndoAnnotation> | undefined {
  const text = metadata.annotations?.[undoAnnotation];
  try {
    return text === undefined ? undefined : { ...JSON.parse(text) };
  } catch {
    return {};
  }
}

export type Patch = { op: string; path: string; value?: unknown }[];

/** The API server rejects the patch if the Service has changed since `live` was read. */
export const unlessChanged = (live: Service, steps: Patch): Patch => [
  { op: 'replace', path: '/metadata/resourceVersion', value: live.metadata.resourceVersion },
  ...steps,
];

/** The original settings of each port, in the order of the live Service's ports. */
export const originalPortsOf = (live: Service, undo: UndoRecord): (UndoRecord['ports'][number] | undefined)[] =>
  (live.spec.ports ?? []).map((now, index, all) => {
    const same = undo.ports.find(({ port, protocol }) => port === now.port && protocol === now.protocol);
    // Someone may have changed the port's number and left our targetPort, so fall back to its position.
    return same ?? (all.length === undo.ports.length ? undo.ports[index] : undefined);
  });

/** The next patch of the undo, or undefined when it is done. A targetPort that someone else changed is kept. */
export function nextUndoPatch(live: Service | undefined, undo: UndoRecord): Patch | undefined {
  if (live?.metadata.uid !== undo.uid) return undefined;
  const annotation = undoAnnotationOf(live);
  // Another run has annotated the Service, so this run has already ended.
  if (annotation && annotation.id !== undo.id) return undefined;
  const steps = originalPortsOf(live, undo).flatMap((original, index) =>
    original && live.spec.ports?.[index]?.targetPort === undo.closed
      ? [{ op: 'replace', path: `/spec/ports/${index}/targetPort`, value: original.targetPort }]
      : [],
  );
  if (steps.length > 0) return unlessChanged(live, steps);
  if (!annotation) return undefined;
  // If we stayed a field manager of targetPort, the owner's next server-side apply would get a conflict.
  const managers = live.metadata.managedFields?.filter(({ manager }) => manager !== undoManager) ?? [];
  return unlessChanged(live, [
    { op: 'remove', path: `/metadata/annotations/${undoAnnotation.replace('/', '~1')}` },
    ...(managers.length > 0 ? [{ op: 'replace', path: '/metadata/managedFields', value: managers }] : []),
  ]);
}
