// What the general guards compare the live state with.

import type { DrillContext, Verifier } from '../../src/api/app.ts';
import type { Fault, Protection } from '../../src/api/fault.ts';
import type { Baseline } from '../../src/cluster/baseline/baseline.ts';
import { isKind, versionsOf } from '../../src/kube/kinds.ts';
import type { KubeObject, Ref } from '../../src/kube/objects.ts';
import { guard } from '../combinators.ts';
import { apartFrom, type Difference, listed, type Objection } from './difference.ts';

export interface DesiredState {
  faults: Fault[];
  /** The app's objects without the faults. */
  healthy: KubeObject[];
  /** The app's objects as they were deployed, with the faults. */
  deployed: KubeObject[];
  /** The differences that the scenario's own hooks made. They are not the player's. */
  excused(found: Objection[]): Difference[];
  /** It is missing on a shared cluster. */
  cluster?: OwnCluster;
}

/** A cluster that belongs to the drill. */
export interface OwnCluster {
  /** Its state when it was new. */
  baseline(): Baseline;
  /** The port on this machine that leads to the drill's NodePort. */
  hostPort: number;
  /** What the guards find in an untouched cluster on this machine. None of it is the player's doing. */
  untouched: Difference[];
}

/** What the guards of the cluster itself need. They can also judge a cluster that has no drill. */
export type ClusterContext = Pick<DrillContext, 'api' | 'kube' | 'node' | 'nodes' | 'send' | 'awaitRouting' | 'images'>;

/** A guard that lists how the live state is worse than the desired one. */
export interface Comparison extends Verifier {
  differences(context: DrillContext): Promise<Objection[]>;
}

export const isComparison = (check: Verifier): check is Comparison => 'differences' in check;

export function comparison(
  id: string,
  title: string,
  { excused }: DesiredState,
  differences: Comparison['differences'],
): Comparison {
  const objection = (context: DrillContext) =>
    differences(context).then((found) => listed(apartFrom(excused(found), found)));
  return { ...guard(id, title, objection), differences };
}

export const protects = ({ faults }: DesiredState, part: Protection): boolean =>
  !faults.some(({ mayChange }) => mayChange?.includes(part));

/**
 * Pairs each deployed object with its healthy version. The guards protect only what both have. So a fix may remove
 * whatever a fault added, and need not bring back what a fault removed.
 */
export function inBoth({ healthy, deployed }: DesiredState): { healthy: KubeObject; deployed: KubeObject }[] {
  return versionsOf(healthy, deployed).flatMap(({ before, after }) =>
    before && after ? { healthy: before, deployed: after } : [],
  );
}

const isNamedBy = (object: KubeObject, { kind, name }: Ref): boolean =>
  isKind(object, kind) &&
  (name.endsWith('*') ? object.metadata.name.startsWith(name.slice(0, -1)) : name === object.metadata.name);

export const isCulprit = (faults: Pick<Fault, 'culprits'>[], object: KubeObject): boolean =>
  faults.some(({ culprits }) => culprits.some((ref) => isNamedBy(object, ref)));

/** Whether a fault says that a sound fix may change this object. */
export const mayBeRepaired = (faults: Pick<Fault, 'culprits' | 'repairs'>[], object: KubeObject): boolean =>
  faults.some(({ culprits, repairs = [] }) => [...culprits, ...repairs].some((ref) => isNamedBy(object, ref)));
