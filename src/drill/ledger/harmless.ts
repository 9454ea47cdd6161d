// The kinds of change that are known to do no harm. docs/playing.md lists them, and `prove --mutations` fails if one is refused.

import { podTemplateIn } from '../../api/target.ts';
import { isKind, isWorkload } from '../../kube/kinds.ts';
import type { KubeObject, Labels } from '../../kube/objects.ts';
import { selects } from '../../kube/objects.ts';
import type { Edit } from '../changes/attribute.ts';
import { isRecord } from '../changes/bookkeeping.ts';
import { valueAt } from '../changes/fields.ts';
import { isUsedByName, names } from './names.ts';

type Test = (edit: Edit, now: KubeObject[]) => boolean;

const at = ({ path }: Edit, pattern: RegExp): boolean => pattern.test(path.join(' '));

const isNew = ({ path, before }: Edit): boolean => path.length === 0 && before === undefined;

const isOneOf = (object: KubeObject, ...kinds: string[]): boolean => kinds.some((kind) => isKind(object, kind));

/** Selectors, admission and controllers read the labels and annotations of these kinds. */
const readsMetadata = ['Pod', 'Namespace', 'Node', 'Ingress', 'StorageClass', 'ClusterRole'];

/** Whether the edit adds a label or an annotation. */
export const isNewLabel = (edit: Edit): boolean =>
  at(edit, /^metadata (labels|annotations) /) && edit.before === undefined;

/** A new note has no effect, unless a program looks for its key. Those keys have a prefix such as `kubernetes.io/`. */
export function isNote(edit: Edit): boolean {
  const { object, path } = edit;
  if (!isNewLabel(edit)) return false;
  const isPlain = path[1] === 'annotations' && !/\b(kubernetes|k8s)\.io\//.test(path[2] ?? '');
  return isPlain || !isOneOf(object, ...readsMetadata);
}

/** The cluster writes these two fields when it binds a claim. */
export const isBinding = (edit: Edit): boolean =>
  edit.object.kind.startsWith('PersistentVolume') &&
  edit.before === undefined &&
  at(edit, /^spec (claimRef|volumeName)/);

const isServed = (labels: Labels | undefined, { metadata }: KubeObject, now: KubeObject[]): boolean =>
  now.some(
    (other) =>
      isKind(other, 'Service') &&
      other.metadata.namespace === metadata.namespace &&
      selects(other.spec.selector, labels),
  );

function isUnused(edit: Edit, now: KubeObject[]): boolean {
  const { object, path, before } = edit;
  if (object.type === 'kubernetes.io/service-account-token') return false;
  const isNewKey = before === undefined && path.length === 2 && at(edit, /^(data|binaryData) /);
  if (isUsedByName(object)) return (isNew(edit) || isNewKey) && !now.some((owner) => names(owner, object));
  // These do nothing until a binding or a claim names them, and that is a change of its own.
  const labels = Object.keys(object.metadata.labels ?? {});
  return (
    isNew(edit) &&
    isOneOf(object, 'Namespace', 'Role', 'ClusterRole', 'PersistentVolume') &&
    !labels.some((key) => key.includes('aggregate-to'))
  );
}

export const harmlessKinds = {
  note: isNote,
  binding: isBinding,
  'tool record': ({ object }) => isRecord(object),
  'unused object': isUnused,
  // The guard `non-root` judges the privileges of such a pod.
  'tool pod': (edit, now) => {
    const template = isOneOf(edit.object, 'Pod', 'Job') ? podTemplateIn(edit.object) : undefined;
    return Boolean(template) && isNew(edit) && !isServed(template?.metadata?.labels, edit.object, now);
  },
  'deleted Job': ({ object, path, after }) => isKind(object, 'Job') && path.length === 0 && !after,
  'more replicas': (edit) =>
    isOneOf(edit.object, 'Deployment', 'ReplicationController') &&
    at(edit, /^spec replicas$/) &&
    Number(edit.after) > Number(edit.before) &&
    // A second pod may share a volume with the first, or keep data that the first does not have.
    Number(edit.before) > 1,
  'pace of a rollout': (edit) =>
    isWorkload(edit.object) &&
    at(edit, /^spec (revisionHistoryLimit|progressDeadlineSeconds|strategy rollingUpdate \w+)$/) &&
    Number.parseInt(`${edit.after}`, 10) > 0,
  'budget that allows a drain': (edit) =>
    isNew(edit) &&
    isKind(edit.object, 'PodDisruptionBudget') &&
    Number.parseInt(`${valueAt(edit.after, ['spec', 'maxUnavailable'])}`, 10) > 0,
} satisfies Record<string, Test>;

export const isHarmless: Test = (edit, now) => Object.values(harmlessKinds).some((test) => test(edit, now));
