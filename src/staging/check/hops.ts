import { NotRun } from '../../probe/job.ts';
import { judgeRoute } from './diagnose-routes.ts';
import { describeOutcomes, failuresIn, type PortEvidence, sentFor } from './evidence.ts';
import type { SentRequest } from './plan.ts';
import { type Diagnosis, type Hop, type HopName, worstOf } from './result.ts';
import { isExternal, isHeadless, readyEndpointsOf } from './snapshot.ts';

/** Each hop of a request's path, with its result. */
export function hopsOf(evidence: PortEvidence, { at, message }: Diagnosis): Hop[] {
  const { before, results, routes } = evidence;
  const { service, port, endpoints } = before;
  const hop = (name: HopName, status: Hop['status'], detail: string): Hop => ({
    name,
    port: port ? `${port.port}/${port.protocol}` : null,
    status: name === at ? 'fail' : status,
    broken: name === at,
    detail,
  });
  const sent = (name: HopName, purpose: SentRequest['purpose'], where: string, otherwise: string) => {
    const all = sentFor(results, purpose);
    if (all.length === 0) return hop(name, 'skipped', results instanceof NotRun ? 'not tried' : otherwise);
    const [bad, good] = [failuresIn(all), all.filter(({ ok }) => ok)];
    if (bad.length > 0)
      return hop(name, 'fail', `${where}: ${bad.length} of ${all.length} failed (${describeOutcomes(bad)})`);
    return good.length > 0
      ? hop(name, 'pass', `${where}: ${good.length} of ${all.length} answered`)
      : hop(name, 'unknown', `${where}: no reply`);
  };
  const serving = readyEndpointsOf(before);
  const address = isExternal(service)
    ? service.spec.externalName
    : isHeadless(service)
      ? 'each address'
      : service.spec.clusterIP;
  // With no `otherwise`, the hop is shown only for a Service that has it.
  const outer = (name: HopName, otherwise?: string): Hop[] => {
    const all = routes.filter((route) => route.hop === name).map((route) => judgeRoute(evidence, route));
    const worst = worstOf(all);
    if (name === at && worst?.status !== 'fail') return [hop(name, 'fail', message)];
    return worst ? [hop(name, worst.status, worst.detail)] : otherwise ? [hop(name, 'skipped', otherwise)] : [];
  };
  return [
    sent('dns', 'dns', `${service.metadata.name}.${service.metadata.namespace}.svc`, ''),
    sent(
      'service',
      'service',
      `${address}:${port?.port}${isExternal(service) ? '' : ` → ${port?.targetPort}`}`,
      'nothing to connect to',
    ),
    isExternal(service)
      ? hop('endpoints', 'skipped', 'an external name has none')
      : hop(
          'endpoints',
          serving.length > 0 ? 'pass' : 'fail',
          `${serving.length} of ${endpoints.length} ready, with a port`,
        ),
    sent('pods', 'pod', `port ${[...new Set(serving.map((each) => each.port))].join(', ')}`, 'no pod to connect to'),
    ...outer('node-port', 'none'),
    ...outer('load-balancer'),
    ...outer('ingress', before.snapshot.forbidden.has('Ingress') ? 'you may not list Ingresses' : 'none'),
    ...outer('gateway'),
  ];
}
