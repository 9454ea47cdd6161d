import { type App, type Fault, type KubeObject, ownedBy, type Verifier } from '../../src/api/index.ts';
import { causeRepaired } from './cause.ts';
import { committed } from './committed.ts';
import { othersKept } from './kept.ts';
import { lasting } from './lasting.ts';
import { nonRoot } from './non-root.ts';

/** The guards that every drill has, one for each house rule. */
export function standardGuards(app: App, faults: Fault[], objects: KubeObject[]): Verifier[] {
  const own = objects.filter(ownedBy(app));
  const workloads = own.filter(({ kind }) => kind === 'Deployment' || kind === app.target.kind);
  const atFault = ({ kind, metadata }: KubeObject) =>
    faults.some(({ culprits }) => culprits.some((culprit) => culprit.kind === kind && culprit.name === metadata.name));
  const others = objects.filter((object) => object.metadata.labels?.team && !own.includes(object) && !atFault(object));
  return [
    causeRepaired(faults),
    nonRoot(workloads),
    othersKept(others),
    lasting(workloads.map(({ metadata }) => metadata.name)),
    ...(app.repository ? [committed(own)] : []),
  ];
}
