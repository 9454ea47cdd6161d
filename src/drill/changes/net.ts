// Compares the cluster with the start of the outage. What was changed and changed back does not show.

import { isCulprit, mayBeRepaired } from '../../../verifiers/guards/desired.ts';
import type { Versions } from '../../kube/kinds.ts';
import { isKind, keyOf, titleOf } from '../../kube/kinds.ts';
import { type KubeObject, type Labels, pluralOf } from '../../kube/objects.ts';
import type { FaultRecord, NetChange } from '../store/events.ts';
import { attribute, editsIn } from './attribute.ts';
import { isRecord } from './bookkeeping.ts';
import { fieldsDiff } from './diff.ts';
import type { Played } from './played.ts';
import { isWrite } from './played.ts';
import { hidden } from './secrets.ts';

export interface Situation {
  faults: FaultRecord[];
  namespace: string;
  trafficFlows: boolean;
  hide<T>(value: T): T;
}

/** One entry for each object and fault, and one for each object's changes that belong to no fault. */
export function objectChanges(all: Versions[], { faults, namespace, trafficFlows, hide }: Situation): NetChange[] {
  // A pod that the player started is a tool for diagnosis.
  const changed = all.filter(({ object, before }) => before || !isKind(object, 'Pod'));
  const records = changed.filter(({ object, before = object }) => isRecord(before) && isRecord(object));
  const edits = changed.filter((versions) => !records.includes(versions)).flatMap(editsIn);
  const owners = attribute(edits, faults, trafficFlows);
  // A tool's own record is shown only if a fault is in it.
  for (const edit of records.flatMap(editsIn)) {
    const fault = faults.find((each) => isCulprit([each], edit.object));
    if (!fault) continue;
    edits.push(edit);
    owners.set(edit, fault);
  }
  return changed.flatMap((versions) => {
    const { object } = versions;
    const { name, namespace: home } = object.metadata;
    const [before, after] = hide(withoutValues(versions));
    const fullName = hide(`${titleOf(object)}${home && home !== namespace ? ` in namespace ${home}` : ''}`);
    const fate = before ? (after ? '' : ', deleted') : ', created';
    return [...faults, undefined].flatMap((fault) => {
      const paths = edits
        .filter((edit) => edit.object === object && owners.get(edit) === fault)
        .map(({ path }) => hide(path));
      if (paths.length === 0) return [];
      return {
        fault: fault?.id,
        name: fullName,
        title: fullName + fate,
        diff: fieldsDiff(before, after, paths),
        object: hide({ resource: pluralOf(object.kind), namespace: home, name }),
        paths,
        ...(!fault && !mayBeRepaired(faults, object) && { costsPoints: true }),
      };
    });
  });
}

/** A controller makes a new pod or Job in place of a deleted one, so only the request shows that part of a fix. */
export function deletedCulprits({ requests = [], changed }: Played, faults: FaultRecord[]): NetChange[] {
  const deletions = requests.filter((request) => request.verb === 'delete' && isWrite(request));
  const found = deletions.flatMap(({ objectRef: { resource = '', name = '', namespace } = {} }) => {
    const kind = ['Pod', 'Job'].find((each) => pluralOf(each) === resource);
    const object = kind && { apiVersion: kind === 'Job' ? 'batch/v1' : 'v1', kind, metadata: { name, namespace } };
    const fault = object && faults.find((each) => isCulprit([each], object));
    if (!fault || changed.some((each) => keyOf(each.object) === keyOf(object))) return [];
    const title = titleOf(object);
    return {
      fault: fault.id,
      name: title,
      title: `${title}, deleted`,
      diff: '- (removed)',
      object: { resource, namespace, name },
    };
  });
  return [...new Map(found.map((change) => [change.name, change])).values()];
}

/** For a Secret, shows only which keys differ. */
function withoutValues({ object, before, after }: Versions): (KubeObject | undefined)[] {
  if (!isKind(object, 'Secret')) return [before, after];
  const old = (before?.data ?? {}) as Labels;
  return [before, after].map((secret) => {
    const shown = Object.entries((secret?.data ?? {}) as Labels).map(([key, value]) => [
      key,
      (old[key] ?? value) === value ? hidden : '(another hidden value)',
    ]);
    return secret && { ...secret, data: Object.fromEntries(shown) };
  });
}
