// A change to an object, as a person makes it in the object's YAML.

import { isDeepStrictEqual } from 'node:util';
import { parseYaml } from '../../api/yaml.ts';
import { own } from '../../drill/changes/fields.ts';
import { lastApplied } from '../../kube/client.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { isFields } from '../../util/fields.ts';

export interface Change {
  before: unknown;
  after: unknown;
}

/** The objects in kubectl's YAML output. */
export const objectsIn = (yaml: string): KubeObject[] =>
  (parseYaml(yaml) as KubeObject[]).flatMap((object) =>
    object.kind === 'List' ? (object.items as KubeObject[]) : object,
  );

const isWrittenForUs = (key: string): boolean =>
  [lastApplied, 'deployment.kubernetes.io/revision', 'deprecated.daemonset.template.generation'].includes(key);

/** The fields that a person edits. The cluster and kubectl write the others. */
export function contentOf({ status: _status, metadata, ...content }: KubeObject): unknown {
  const { labels = {}, finalizers = [], ownerReferences = [] } = metadata;
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) => !isWrittenForUs(key));
  return {
    ...content,
    metadata: { labels, finalizers, ownerReferences, annotations: Object.fromEntries(annotations) },
  };
}

/** Makes the change in a later version of the object, and leaves all its other fields as they are. */
export function withChange(current: unknown, { before, after }: Change): unknown {
  if (isDeepStrictEqual(before, after)) return current;
  if (!isFields(before) || !isFields(after)) return after;
  const now = isFields(current) ? current : {};
  const fields = Object.keys({ ...now, ...after }).map((key) => [
    key,
    withChange(own(now, key), { before: own(before, key), after: own(after, key) }),
  ]);
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

export const hasChange = (object: KubeObject | undefined, change: Change): boolean =>
  object !== undefined && isDeepStrictEqual(withChange(contentOf(object), change), contentOf(object));

/** The object with the record of what `kubectl apply` has deployed, as `wanted` has it. The next deploy removes fields by it. */
export function withLastApplied(object: KubeObject, wanted: KubeObject): KubeObject {
  const record = wanted.metadata.annotations?.[lastApplied];
  const annotations = { ...object.metadata.annotations, ...(record && { [lastApplied]: record }) };
  return record ? { ...object, metadata: { ...object.metadata, annotations } } : object;
}
