import type { App, Verifier } from '../../src/api/app.ts';
import { ownedBy } from '../../src/api/manifests.ts';
import { isWorkload } from '../../src/kube/kinds.ts';
import { intact } from './app/intact.ts';
import { secretsKept } from './app/secrets.ts';
import { causeRepaired } from './cause.ts';
import { components } from './cluster/components.ts';
import { survivesReboot } from './cluster/reboot.ts';
import { safe } from './cluster/safe.ts';
import { committed } from './committed.ts';
import { othersKept } from './kept.ts';
import { lasting } from './lasting.ts';
import { nonRoot } from './non-root.ts';
import { isCulprit, type Reference } from './reference.ts';

/** The guards that every drill has. */
export function standardGuards(app: App, reference: Reference): Verifier[] {
  const { faults, deployed, cluster } = reference;
  const own = deployed.filter(ownedBy(app));
  const workloads = own.filter((object) => isWorkload(object) && (object.kind !== 'Pod' || app.target.kind === 'Pod'));
  const others = deployed.filter(
    (object) => object.metadata.labels?.team && !own.includes(object) && !isCulprit(faults, object),
  );
  return [
    causeRepaired(faults, app.checks),
    nonRoot(workloads, reference.healthy),
    othersKept(others),
    lasting(workloads),
    ...(app.repository ? [committed(own)] : []),
    intact(app, reference),
    secretsKept(app, reference),
    safe(reference),
    ...(cluster ? [components(cluster), survivesReboot(cluster)] : []),
  ];
}
