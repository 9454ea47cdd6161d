import { intact } from '../../../verifiers/guards/app/intact.ts';
import { secretsKept } from '../../../verifiers/guards/app/secrets.ts';
import { causeRepaired } from '../../../verifiers/guards/cause.ts';
import { components } from '../../../verifiers/guards/cluster/components.ts';
import { survivesReboot } from '../../../verifiers/guards/cluster/reboot.ts';
import { safe } from '../../../verifiers/guards/cluster/safe.ts';
import { committed } from '../../../verifiers/guards/committed.ts';
import { lasting } from '../../../verifiers/guards/lasting.ts';
import type { Verifier } from '../../api/app.ts';
import { ownedBy } from '../../api/manifests.ts';
import { isWorkload } from '../../kube/kinds.ts';
import { runsPostgres } from '../database/ask.ts';
import { accounted, othersKept } from './accounted.ts';
import { databasesKept } from './database.ts';
import type { Judged } from './judged.ts';
import { noNewPrivileges } from './privileges.ts';
import { sameReach } from './reach.ts';

/** The guards that every drill has. */
export function standardGuards(judged: Judged): Verifier[] {
  const { app, desired } = judged;
  const { faults, deployed, cluster } = desired;
  const own = deployed.filter(ownedBy(app));
  const workloads = own.filter((object) => isWorkload(object) && (object.kind !== 'Pod' || app.target.kind === 'Pod'));
  const hasDatabase = app.databases !== undefined || (app.startsHealthy && own.some(runsPostgres));
  // The guard is also asked while the outage is being recorded. Nothing has been written then.
  const written = () =>
    judged.ledger().then(
      ({ changed }) => changed.flatMap(({ after }) => after ?? []),
      () => [],
    );
  return [
    causeRepaired(faults, app.checks),
    noNewPrivileges(judged),
    othersKept(judged),
    lasting(workloads),
    ...(app.repository ? [committed(own)] : []),
    intact(app, desired),
    secretsKept(app, desired, written),
    safe(desired),
    sameReach(judged),
    ...(hasDatabase ? [databasesKept(judged)] : []),
    ...(cluster ? [components(cluster), survivesReboot(cluster)] : []),
    accounted(judged),
  ];
}
