import pMap from 'p-map';
import { groupBy } from '../../util/group.ts';
import { poll } from '../../util/poll.ts';
import { exit, UsageProblem } from '../../util/problem.ts';
import type { NamedService } from '../targets.ts';
import { collectEvidence, type ServiceEvidence } from './collect.ts';
import { diagnose } from './diagnose.ts';
import type { PortEvidence } from './evidence.ts';
import type { CheckOptions, Prober } from './options.ts';
import { reportOn } from './report.ts';
import { type CheckReport, type Diagnosis, type ServiceReport, worstOf } from './result.ts';
import type { Cluster } from './snapshot.ts';

/** Looks further into a diagnosis, once there are no more retries. */
export type Refine = (evidence: PortEvidence, diagnosis: Diagnosis) => Promise<Diagnosis>;

/** Each namespace has a probe pod of its own. */
const namespacesAtOnce = 4;

export async function check(
  cluster: Cluster,
  prober: Prober,
  targets: NamedService[],
  options: CheckOptions,
  refine: Refine = async (_evidence, diagnosis) => diagnosis,
): Promise<CheckReport> {
  const mustBeHttp = targets.length === 1 && Boolean(targets[0]?.name && (options.path || options.expectStatus));
  const collector = { cluster, prober, options, mustBeHttp };
  const namespaces = [...groupBy(targets, ({ namespace }) => namespace)].map(([name, own]) => ({
    name,
    own,
    forbidden: new Set<string>(),
  }));
  const collect = async ({ name, own, forbidden }: (typeof namespaces)[number]) => {
    const found = await collectEvidence(collector, name, own, forbidden);
    if (found.length > 0) return found;
    throw new UsageProblem(
      `There is no Service in namespace ${name}${options.selector || options.exclude ? ' that --selector and --exclude leave' : ''}.`,
      'Check the namespace and the context. For one Service, write NAMESPACE/SERVICE.',
    );
  };
  const round = async () => (await pMap(namespaces, collect, { concurrency: namespacesAtOnce })).flat();
  const isDone = (services: ServiceEvidence[]) =>
    services.every((each) => isAccepted(reportOn(each, each.ports.map(diagnose)), options));
  const services: ServiceReport[] = [];
  for (const service of await poll(round, isDone, { seconds: options.wait ?? 0, everyMs: 1000 })) {
    const diagnoses: Diagnosis[] = [];
    for (const evidence of service.ports) diagnoses.push(await refine(evidence, diagnose(evidence)));
    services.push(reportOn(service, diagnoses));
  }
  const worst = worstOf(services)?.status;
  const notes = namespaces.flatMap(({ name, forbidden }) =>
    ['Ingress', 'HTTPRoute']
      .filter((kind) => forbidden.has(kind))
      .map((kind) => `No ${kind} in ${name} was tried, because you may not list them.`),
  );
  return { status: worst === 'fail' || worst === 'unknown' ? worst : 'pass', services, notes };
}

export const isAccepted = (
  { status }: Pick<Diagnosis, 'status'>,
  { allowUnknown }: Pick<CheckOptions, 'allowUnknown'>,
): boolean => status !== 'fail' && (status !== 'unknown' || Boolean(allowUnknown));

export const exitStatusOf = (report: CheckReport, options: Pick<CheckOptions, 'allowUnknown'>): number =>
  isAccepted(report, options) ? exit.ok : report.status === 'fail' ? exit.negative : exit.environment;
