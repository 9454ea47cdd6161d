import { NotRun } from '../../probe/job.ts';
import { isHttp, protocols } from '../../traffic/protocols.ts';
import { counted } from '../../util/text.ts';
import { diagnoseAnswers, oddAnswers } from './diagnose-answers.ts';
import { diagnoseFailures, excuseFailures } from './diagnose-failures.ts';
import { diagnoseNoEndpoints, idleWorkload, podsWithoutThePort } from './diagnose-objects.ts';
import { diagnoseBackends, diagnoseRoutes } from './diagnose-routes.ts';
import { describeOutcomes, failuresIn, type PortEvidence, sentFor, withoutLeavers } from './evidence.ts';
import type { SentRequest } from './plan.ts';
import { type Diagnosis, failing, inconclusive, passing, skipped } from './result.ts';
import { isExternal } from './snapshot.ts';

export function diagnose(given: PortEvidence): Diagnosis {
  const evidence = withoutLeavers(given);
  const { before, results, after, isSwept } = evidence;
  // Check `before` too. If the first endpoints appeared during the requests, the results prove nothing.
  const noEndpoints = diagnoseNoEndpoints(after) ?? diagnoseNoEndpoints(before);
  const idle = noEndpoints && idleWorkload(before);
  if (noEndpoints && idle)
    return isSwept ? skipped(idle) : { ...noEndpoints, message: idle, fix: 'Give it a pod, if it should answer.' };
  if (noEndpoints) return noEndpoints;
  if (results instanceof NotRun)
    return (
      diagnoseBackends(after) ??
      inconclusive(
        `No request could be sent, because the probe pod did not run: ${results.message}`,
        adviceForProbe(results.reported),
      )
    );

  const dnsFailed = failuresIn(sentFor(results, 'dns')).length > 0;
  if (isExternal(before.service) && dnsFailed)
    return failing(
      'dns',
      'dns',
      `The Service's external name, ${before.service.spec.externalName}, does not resolve from the cluster.`,
      "Correct externalName, or check the cluster's DNS.",
    );
  const unsent = sentFor(results, 'service').find(({ outcome }) => outcome === 'not sent');
  if (unsent) return inconclusive(`The request could not be sent: ${unsent.detail}.`, "Check the Service's settings.");

  const hasFailed = failuresIn(sentFor(results, 'service', 'pod')).length > 0;
  const excuse = hasFailed ? excuseFailures(evidence) : undefined;
  if (hasFailed && !excuse) return diagnoseFailures(before, after, results);
  if (dnsFailed)
    return failing(
      'dns',
      'dns',
      "The Service's name does not resolve, although the Service has ready endpoints.",
      'Check CoreDNS and its configuration, and check whether a NetworkPolicy blocks port 53.',
    );
  const finding = diagnoseAnswers(evidence) ?? diagnoseBackends(after) ?? diagnoseRoutes(evidence);
  const warnings = [excuse, podsWithoutThePort(after), ...oddAnswers(evidence)].flatMap((each) => each ?? []);
  return { ...(finding ?? conclude(evidence, results)), warnings };
}

/** The result for a port where nothing failed. */
function conclude({ before, isSwept }: PortEvidence, results: SentRequest[]): Diagnosis {
  const cannotJudge = (message: string, fix?: string) => (isSwept ? skipped(message) : inconclusive(message, fix));
  if (!before.port) {
    const message = 'The name resolves, but the Service lists no port to send to.';
    return isSwept ? skipped(message) : passing(`${message} To test one, write NAMESPACE/SERVICE:PORT.`);
  }
  if (before.port.protocol === 'SCTP') return cannotJudge('The name resolves, but SCTP cannot be tested.');
  const answered = (purpose: 'service' | 'pod') => sentFor(results, purpose).filter(({ ok }) => ok);
  const good = answered('service').length > 0 ? answered('service') : answered('pod');
  const [first] = good;
  if (!first && before.port.protocol !== 'UDP')
    return inconclusive('Every pod was replaced while the requests were sent.', 'Add --wait.');
  if (!first) return cannotJudge('No datagram was refused, but none was answered. Many UDP servers never answer.');
  const { protocol, path } = first.request;
  const { title } = protocols[protocol];
  if (first.outcome === 'wants a certificate')
    return passing(`${counted(good.length, 'TLS handshake')} asked for a client certificate, so no request was sent.`);
  if (protocol === 'tcp' || protocol === 'tls')
    return passing(`${counted(good.length, `${title} connection`)} accepted and not closed.`);
  const what = counted(good.length, `${title} request`);
  return passing(isHttp(protocol) ? `${what} for ${path} answered (${describeOutcomes(good)}).` : `${what} answered.`);
}

const probeAdvice: [RegExp, string][] = [
  [
    /quota|LimitRange|usage per|OOMKilled|Insufficient/,
    'Make room for it, or set `cpu` and `memory` under `probe` in a --config file',
  ],
  [/taint|affinity|selector/, 'Set `tolerations` and `nodeSelector` under `probe` in a --config file'],
  [/runAsUser|runAsNonRoot/, 'Set `runAsUser` under `probe` in a --config file'],
  [/Image|^Error$|RunContainer/, 'Set --probe-image to an image with Node 20 or newer that the cluster can pull'],
];

function adviceForProbe(reason: string): string {
  const [, advice = 'Remove that obstacle'] = probeAdvice.find(([pattern]) => pattern.test(reason)) ?? [];
  return `${advice}. You can also run the probe in another namespace, with --from.`;
}
