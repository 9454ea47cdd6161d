// Accounts for each edit that the player has made to an object. What has no account keeps a drill from being solved.

import { isSafeguard } from '../../../verifiers/guards/cluster/safe.ts';
import type { DesiredState } from '../../../verifiers/guards/desired.ts';
import { isCulprit, mayBeRepaired, protects } from '../../../verifiers/guards/desired.ts';
import type { App } from '../../api/app.ts';
import { ownedBy } from '../../api/manifests.ts';
import { isSubset } from '../../api/subset.ts';
import type { Versions } from '../../kube/kinds.ts';
import { isKind, isWorkload, keyOf, titleOf } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import type { Edit, Repairable } from '../changes/attribute.ts';
import { attribute, editsIn } from '../changes/attribute.ts';
import { valueAt } from '../changes/fields.ts';
import { comparable } from '../changes/objects.ts';
import type { Played } from '../changes/played.ts';
import { isBinding, isHarmless, isNewLabel, isNote } from './harmless.ts';
import { leavesDataBehind, lossIn } from './loss.ts';
import { isUsedByName, names, wiringOf } from './names.ts';
import type { Risk } from './untried.ts';
import { riskFinder } from './untried.ts';

/** Why an edit may stay. */
export type Account =
  /** The field is as it is in the healthy app. */
  | 'restored'
  | 'repair'
  | 'harmless'
  /** A guard with a sentence of its own judges it, such as `intact` or `safe`. */
  | 'guard'
  /** A pod that has started since must get traffic through. */
  | 'new pod'
  /** Real connections must show that the same callers reach the same pods. */
  | 'connections';

export interface Entry extends Edit {
  account?: Account;
  /** The other team that the object belongs to. */
  team?: string;
  risk?: Risk;
}

export interface Ledger extends Played {
  entries: Entry[];
}

export interface Books {
  app: App;
  namespace: string;
  desired: DesiredState;
  /** The faults that are in the drill, with the fields that they broke. */
  faults: Repairable[];
}

/** Returns a function that finds the manifest of a live object. A manifest may leave its namespace to the drill. */
export function manifestFinder(manifests: KubeObject[], namespace: string) {
  const byKey = new Map(manifests.map((object) => [keyOf(object), object]));
  return (live: KubeObject): KubeObject | undefined => {
    const isHere = live.metadata.namespace === namespace;
    const found = byKey.get(keyOf(live)) ?? (isHere ? byKey.get(` ${titleOf(live)}`) : undefined);
    return found && comparable(found);
  };
}

export function entriesOf(
  { changed, now, pods }: Pick<Played, 'changed' | 'now' | 'pods'>,
  { app, namespace, desired, faults }: Books,
): Entry[] {
  const [healthyOf, deployedOf] = [
    manifestFinder(desired.healthy, namespace),
    manifestFinder(desired.deployed, namespace),
  ];
  const created = successors(changed, desired);
  const known = { wiring: wiringOf(desired.healthy), created: created.map(({ metadata }) => metadata.name) };
  const riskIn = riskFinder([...desired.healthy, ...desired.deployed], now, pods);
  const edits = new Map(changed.map((versions) => [versions, editsIn(versions)]));
  const all = [...edits.values()].flat();
  // A fix that nobody listed may be in any object. But only in the fault's own objects may it take something away.
  const [nearFixes, anyFixes] = [attribute(all, faults, false), attribute(all, faults, true)];

  return changed.flatMap((versions) => {
    const { object, before } = versions;
    const [healthy, deployed] = [healthyOf(object), deployedOf(object)];
    const [isAtFault, isRepairable] = [isCulprit(desired.faults, object), mayBeRepaired(desired.faults, object)];
    // The manifests have neither the cluster's own objects nor those that the app creates.
    const original = healthy ?? (deployed || isAtFault ? undefined : before);
    const team = deployed && !ownedBy(app)(deployed) && !isAtFault ? deployed.metadata.labels?.team : undefined;

    const accountOf = (edit: Edit): Account | undefined => {
      const { path, after } = edit;
      const wanted = valueAt(original, path);
      const wasAdded = wanted === undefined && (isAtFault || valueAt(deployed, path) !== undefined);
      if (after === undefined ? wasAdded : wanted !== undefined && isSubset(after, wanted)) return 'restored';
      if (team && isNewLabel(edit) && path[1] === 'labels' && !isNote(edit)) return 'connections';
      if (team) return isNewLabel(edit) || isBinding(edit) ? 'harmless' : undefined;
      if (isHarmless(edit, now)) return 'harmless';
      if (riskIn(edit)) return undefined;
      if (leavesDataBehind(edit)) return nearFixes.has(edit) ? 'repair' : undefined;
      if (isGuarded(edit, desired)) return 'guard';
      if (path.length === 0 && !after) return accountOfDeletion(versions, desired, changed, now);

      const loss = lossIn(edit, wanted, known);
      // An object that was written anew by hand has none of its old labels and annotations.
      const isOwnNote = isRepairable && path[0] === 'metadata' && path[1] !== 'finalizers';
      if (loss) return loss === 'some' && (nearFixes.has(edit) || isOwnNote) ? 'repair' : undefined;
      return isRepairable || anyFixes.has(edit) ? 'repair' : experimentFor(edit, now);
    };
    return (edits.get(versions) ?? []).map((edit) => ({
      ...edit,
      team,
      account: accountOf(edit),
      risk: riskIn(edit),
    }));
  });
}

/** The new objects that may take the place of old ones. A new claim is empty, so only a fault in storage can call for one. */
function successors(changed: Versions[], { faults }: DesiredState): KubeObject[] {
  const mayMoveData = faults.some(({ hop }) => hop === 'storage');
  return changed
    .flatMap(({ before, after }) => (before ? [] : (after ?? [])))
    .filter((object) => mayMoveData || !isKind(object, 'PersistentVolumeClaim'));
}

/** The parts of a workload that the guards `intact`, `secrets` and `non-root` judge. */
const guardedParts =
  /^spec (replicas$|(template spec )?(volumes \S+( \S+)?$|securityContext|(initC|c)ontainers \S+($| (\w+Probe|resources limits|volumeMounts|securityContext))))/;

function isGuarded({ object, path, after }: Edit, desired: DesiredState): boolean {
  if (isWorkload(object) && object.metadata.namespace !== 'kube-system' && guardedParts.test(path.join(' ')))
    return true;
  const isClusters = Object.values(desired.cluster?.baseline().objects ?? {}).some(
    (each) => keyOf(each) === keyOf(object),
  );
  const isDeleted = path.length === 0 && !after;
  return (isClusters || isSafeguard(object)) && (isDeleted || !protects(desired, 'cluster'));
}

function accountOfDeletion(
  { object }: Versions,
  desired: DesiredState,
  changed: Versions[],
  now: KubeObject[],
): Account | undefined {
  // The guard `lasts` wants each workload back, or a Deployment in its place.
  if (isWorkload(object) && object.kind !== 'Pod') return 'guard';
  const named = desired.faults.map(({ culprits, repairs = [] }) => ({
    culprits: [...culprits, ...repairs.filter(({ name }) => name !== '*')],
  }));
  const created = successors(changed, desired);
  // A fix may move a pod from one ConfigMap, Secret or claim to a new one, and then delete the old one.
  const isSuperseded =
    isUsedByName(object) &&
    !now.some((owner) => names(owner, object)) &&
    changed.some(
      ({ before, after }) =>
        before &&
        after &&
        names(before, object) &&
        created.some((each) => each.kind === object.kind && names(after, each)),
    );
  const isReplaced = created.some((each) => isKind(each, 'Deployment') && each.metadata.name === object.metadata.name);
  return isCulprit(named, object) || isSuperseded || (object.kind === 'Pod' && isReplaced) ? 'repair' : undefined;
}

/** The experiment that would show it, if this edit did harm. */
function experimentFor({ object, path, before }: Edit, now: KubeObject[]): Account | undefined {
  const [where, isNew] = [path.join(' '), path.length === 0 && !before];
  if (isKind(object, 'NetworkPolicy')) return 'connections';
  if (isKind(object, 'Service'))
    return isNew ? 'new pod' : /^spec (selector|ports)/.test(where) ? 'connections' : undefined;
  if (isKind(object, 'LimitRange')) return isNew ? 'new pod' : undefined;
  if (isWorkload(object)) return where.startsWith('spec template ') ? 'new pod' : undefined;
  const isRead = isUsedByName(object) && now.some((owner) => isWorkload(owner) && names(owner, object));
  return isRead && (isNew || /^(data|binaryData|imagePullSecrets)/.test(where)) ? 'new pod' : undefined;
}

/** Whether the player has put the faults' fields back, and done no more. A new pod is then one of the healthy app. */
export const isAsHealthy = (entries: Entry[]): boolean =>
  entries.some(({ account }) => account === 'restored') &&
  entries.every(({ account }) => account === 'restored' || account === 'harmless');
