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
import { type DesiredState, isCulprit } from './desired.ts';
import { othersKept } from './kept.ts';
import { lasting } from './lasting.ts';
import { noNewPrivileges } from './privileges.ts';

/** The guards that every drill has. */
export function standardGuards(app: App, desired: DesiredState): Verifier[] {
  const { faults, deployed, cluster } = desired;
  const own = deployed.filter(ownedBy(app));
  const workloads = own.filter((object) => isWorkload(object) && (object.kind !== 'Pod' || app.target.kind === 'Pod'));
  const others = deployed.filter(
    (object) => object.metadata.labels?.team && !own.includes(object) && !isCulprit(faults, object),
  );
  return [
    causeRepaired(faults, app.checks),
    noNewPrivileges(workloads, desired.healthy),
    othersKept(others),
    lasting(workloads),
    ...(app.repository ? [committed(own)] : []),
    intact(app, desired),
    secretsKept(app, desired),
    safe(desired),
    ...(cluster ? [components(cluster), survivesReboot(cluster)] : []),
  ];
}
