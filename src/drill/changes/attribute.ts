// Decides which of the player's changes belong to the fix of which fault.

import { isDeepStrictEqual } from 'node:util';
import { isCulprit, mayBeRepaired } from '../../../verifiers/guards/desired.ts';
import type { Versions } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { textsIn } from '../../secrets/values.ts';
import { isFields } from '../../util/fields.ts';
import type { BrokenField, FaultRecord } from '../store/events.ts';
import { isMark } from './bookkeeping.ts';
import { changedFields, type FieldChange, overlap, type Path } from './fields.ts';

export interface Edit extends FieldChange {
  object: KubeObject;
}

export const editsIn = ({ object, before, after }: Versions): Edit[] =>
  changedFields(before, after).flatMap((change) => (isMark(change.path) ? [] : { ...change, object }));

export type Repairable = Pick<FaultRecord, 'fields' | 'fixes' | 'culprits' | 'repairs'>;

/**
 * Returns the fault that each edit belongs to. The rules are tried in order, from the most certain to the least:
 * 1. The edit is in a field that the fault broke.
 * 2. It is in an object that a fix may change, and in a field that one of the listed fixes names.
 * 3. The fault has no edit yet, so it was fixed in another way. It gets the edits beside a field that it broke, or else
 *    the other edits of those objects, or else, if traffic flows and the fault is in the manifests, those of any object.
 *    At last it gets a change to the replicas or the strategy of its own objects.
 * 4. The edit adds or removes a part, such as a probe's `httpGet`, together with an edit of the fix, or it
 *    adds a port or a mount that the fix has removed under another name.
 * 5. It creates an object that a fix may create. Or it is in an object that the fix has changed, and there it is a key of
 *    the same selector, names a new object, or adds a variable that the fix refers to.
 * 6. It writes or creates a name or a port that an edit of the fix also writes, such as the name of a Secret.
 */
export function attribute<T extends Repairable>(edits: Edit[], faults: T[], trafficFlows: boolean): Map<Edit, T> {
  const owners = new Map<Edit, T>();
  const editsOf = (fault: T) => edits.filter((edit) => owners.get(edit) === fault);
  const give = (rule: (edit: Edit, fault: T) => boolean, onlyWithout = false) => {
    for (const fault of faults) {
      if (onlyWithout && editsOf(fault).length > 0) continue;
      for (const edit of edits.filter((each) => !owners.has(each) && rule(each, fault))) owners.set(edit, fault);
    }
  };

  give(({ object, path }, { fields }) => fields.some((field) => isIn(field, object) && overlap(field.path, path)));
  give((edit, fault) => mayBeRepaired([fault], edit.object) && isNamedByFix(edit, fault));
  give(
    ({ object, path }, { fields }) => fields.some((field) => isIn(field, object) && isBeside(field.path, path)),
    true,
  );
  give((edit, fault) => isCulprit([fault], edit.object) && !isIncidental(edit), true);
  give((edit, fault) => mayBeRepaired([fault], edit.object) && !isIncidental(edit), true);
  give((edit, fault) => trafficFlows && isInManifests(fault) && !isIncidental(edit), true);
  give(
    (edit, fault) =>
      trafficFlows && mayBeRepaired([fault], edit.object) && edit.path[0] === 'spec' && edit.path[1] !== 'template',
    true,
  );
  const isSamePart = (a: Edit, b: Edit) => a.object === b.object && a.part && b.part && overlap(a.part, b.part);
  give((edit, fault) => editsOf(fault).some((other) => isSamePart(edit, other)));
  give((edit, fault) => editsOf(fault).some((other) => replaces(edit, other)));
  give((edit, fault) => edit.path.length === 0 && !edit.before && mayBeRepaired([fault], edit.object));
  give((edit, fault) => editsOf(fault).some((other) => actsWith(edit, other)));
  const created = edits.flatMap(({ path, after, object }) => (path.length === 0 && after ? object.metadata.name : []));
  const supplies = (edit: Edit, other: Edit) =>
    edit.object === other.object &&
    (namesIn(edit).some((name) => created.includes(name)) ||
      textsIn(other.after).some((text) => text.includes(`$(${edit.path.at(-1)})`)));
  give((edit, fault) => editsOf(fault).some((other) => supplies(edit, other)));
  const wordsIn = (edit: Edit) => [...namesIn(edit), ...portsIn(edit)];
  const sharesName = (edit: Edit, fault: T) =>
    editsOf(fault).some((other) => wordsIn(other).some((name) => wordsIn(edit).includes(name)));
  // A second pass follows a chain, such as from a mount to its volume and on to a ConfigMap.
  for (const _pass of [1, 2]) give(sharesName);
  return owners;
}

/** The keys of a selector act together. And the cluster writes a new claim's id into the volume that the fix has changed. */
const actsWith = (edit: Edit, other: Edit): boolean =>
  edit.object === other.object &&
  (edit.path.at(-1) === 'uid' ||
    (/^(selector|matchLabels|nodeSelector|dnsConfig)$/.test(edit.path.at(-2) ?? '') &&
      isBeside(edit.path, other.path)));

const isBeside = (a: Path, b: Path): boolean => a.length > 2 && isDeepStrictEqual(a.slice(0, -1), b.slice(0, -1));

/** An item that has got another name is one removal and one addition. */
function replaces(added: Edit, removed: Edit): boolean {
  const [now, old] = [added.before ? undefined : added.after, removed.after ? undefined : removed.before];
  const isSameList =
    added.object === removed.object && isDeepStrictEqual(added.path.slice(0, -1), removed.path.slice(0, -1));
  const identities = ['port', 'containerPort', 'mountPath'];
  return isSameList && isFields(now) && isFields(old) && identities.some((key) => key in now && now[key] === old[key]);
}

/** Keys that say nothing about a field by themselves. */
const generalKeys = /^(\d+|name|value|valueFrom|key|secretKeyRef|configMapKeyRef)$/;

/** A fix may name the field, or the part around it that was added or removed, such as a probe's `exec`. */
function isNamedByFix({ object, path, part = path, after }: Edit, { fixes }: Repairable): boolean {
  // A flag, such as `--replicas`, names its field too.
  const wordsOf = (text: string) =>
    ` ${text
      .replace(/~1| --/g, ' ')
      .split(/[^\w.-]+/)
      .join(' ')} `;
  const keys = [path, part].map((keys) => keys.findLast((each) => !generalKeys.test(each)) ?? object.metadata.name);
  // A JSON patch removes a list's item by its position, or by replacing the list.
  const removes = (run: string) => after === undefined && run.replace(/\/\d+"/g, '"').includes(`/${path.at(-2)}"`);
  return fixes.some(({ run }) => removes(run) || keys.some((key) => wordsOf(run).includes(wordsOf(key))));
}

/** A fault on a node sets the replicas to 0 as well, but only to hold the pods back until the node is broken. */
const isInManifests = ({ fields }: Repairable): boolean =>
  fields.some(({ path }) => path.join('.') !== 'spec.replicas');

/** People change these while they look for a cause, and they rarely are one. */
const isIncidental = ({ path }: Edit): boolean =>
  /^(metadata (annotations|labels)|spec (replicas|strategy|template metadata annotations))( |$)/.test(path.join(' '));

/** The names that an edit introduces. A whole object or list item has many default values, so only its names count. */
function namesIn({ object, path, before, after }: Edit): string[] {
  const namesBelow = (value: unknown): string[] =>
    typeof value === 'object' && value !== null
      ? Object.entries(value).flatMap(([key, each]) => (/name$/i.test(key) ? textsIn(each) : namesBelow(each)))
      : [];
  if (path.length === 0) return after ? [object.metadata.name] : [];
  const written = typeof after === 'string' ? [after] : namesBelow(after);
  return written.filter((name) => name !== before && /^[a-z][\w.-]{2,}$/.test(name) && !/^(true|false)$/.test(name));
}

/** The number that an edit gives to a port, or to a variable such as `PORT`. */
function portsIn({ path, after }: Edit): string[] {
  const [key, value] = isFields(after)
    ? [path.at(-1), after.value]
    : [path.findLast((each) => each !== 'value'), after];
  return /port$/i.test(key ?? '') && /^\d+$/.test(`${value}`) ? [`${value}`] : [];
}

const isIn = ({ kind, name }: BrokenField, object: KubeObject): boolean =>
  kind === object.kind && name === object.metadata.name;
