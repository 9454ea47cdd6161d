import type { App, Verifier } from '../../src/api/app.ts';
import type { Fault } from '../../src/api/fault.ts';
import { ownedBy } from '../../src/api/manifests.ts';
import { isKind, isWorkload } from '../../src/kube/kinds.ts';
import type { KubeObject } from '../../src/kube/objects.ts';
import { causeRepaired } from './cause.ts';
import { committed } from './committed.ts';
import { othersKept } from './kept.ts';
import { lasting } from './lasting.ts';
import { nonRoot } from './non-root.ts';

/** The guards that every drill has, one for each house rule. */
export function standardGuards(app: App, faults: Fault[], objects: KubeObject[]): Verifier[] {
  const own = objects.filter(ownedBy(app));
  const workloads = own.filter((object) => isWorkload(object) && (object.kind !== 'Pod' || app.target.kind === 'Pod'));
  const atFault = (object: KubeObject) =>
    faults.some(({ culprits }) =>
      culprits.some(({ kind, name }) => isKind(object, kind) && name === object.metadata.name),
    );
  const others = objects.filter((object) => object.metadata.labels?.team && !own.includes(object) && !atFault(object));
  return [
    causeRepaired(faults),
    nonRoot(workloads),
    othersKept(others),
    lasting(workloads),
    ...(app.repository ? [committed(own)] : []),
  ];
}
