import { isHttp } from '../../traffic/protocols.ts';
import type { ServiceEvidence } from './collect.ts';
import { judgeRoute } from './diagnose-routes.ts';
import { type PortEvidence, spokenProtocol, withoutLeavers } from './evidence.ts';
import { hopsOf } from './hops.ts';
import { type Diagnosis, type ServiceReport, skipped, worstOf } from './result.ts';

/** `diagnoses` has one for each port. */
export function reportOn(
  { namespace, name, result, ports, leftOut }: ServiceEvidence,
  diagnoses: Diagnosis[],
): ServiceReport {
  const hasSeveral = ports.length + leftOut.length > 1;
  const labelled = ports.map((evidence, index) => {
    const diagnosis = diagnoses[index] as Diagnosis;
    const label = hasSeveral ? `Port ${evidence.before.port?.port}: ` : '';
    const { message, warnings = [] } = diagnosis;
    // A port that cannot be judged does not cast doubt on one that can.
    const isSilent =
      diagnosis.status === 'unknown' && evidence.before.port?.protocol !== 'TCP' && Array.isArray(evidence.results);
    return {
      ...diagnosis,
      status: isSilent && diagnoses.some(({ status }) => status === 'pass') ? ('skipped' as const) : diagnosis.status,
      message: label + message,
      warnings: warnings.map((each) => label + each),
      hops: hopsOf(withoutLeavers(evidence), diagnosis),
    };
  });
  const { status, cause, message, fix } = result ?? worstOf(labelled) ?? skipped(leftOut.join(' '));
  const messagesOf = (wanted: string) => labelled.flatMap((each) => (each.status === wanted ? each.message : []));
  const absent = {
    name: result?.at ?? 'service',
    port: null,
    status: 'fail',
    broken: true,
    detail: 'not found',
  } as const;
  return {
    namespace,
    name,
    status,
    cause,
    message: (status === 'pass' || status === 'skipped' ? messagesOf(status).join(' ') : '') || message,
    fix,
    warnings: labelled.flatMap(({ warnings }) => warnings),
    notTried:
      status === 'skipped' ? [] : [...new Set([...leftOut, ...messagesOf('skipped'), ...ports.flatMap(untriedRoutes)])],
    asked: ports.flatMap(howAsked),
    hops: result?.status === 'fail' ? [absent] : labelled.flatMap(({ hops }) => hops),
  };
}

function untriedRoutes(evidence: PortEvidence): string[] {
  return evidence.routes
    .map((route) => judgeRoute(evidence, route))
    .flatMap(({ status, detail }) => (status === 'skipped' ? `${detail}.` : []));
}

function howAsked(evidence: PortEvidence): ServiceReport['asked'] {
  const [{ port }, protocol] = [evidence.before, spokenProtocol(evidence)];
  if (!port || !protocol) return [];
  const path = isHttp(protocol) ? evidence.how.question.path : undefined;
  return [{ port: `${port.port}/${port.protocol}`, protocol, path }];
}
