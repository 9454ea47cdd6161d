// Findings about a port where every request was answered.
import { isTls } from '../../traffic/protocols.ts';
import { diagnoseSomePods } from './diagnose-failures.ts';
import { patchAdvice } from './diagnose-port.ts';
import { describeOutcomes, type PortEvidence, sentFor, spokenProtocol } from './evidence.ts';
import { bypassedPort } from './own-port.ts';
import { promisedProtocol } from './question.ts';
import { type Diagnosis, failing } from './result.ts';

type Finding = Diagnosis & { isDoubtful?: boolean };

const findingsIn = (evidence: PortEvidence): Finding[] =>
  [brokenPromise, unlikePeers, unlikeOwnPort].flatMap((find) => find(evidence) ?? []);

export const diagnoseAnswers = (evidence: PortEvidence): Diagnosis | undefined =>
  findingsIn(evidence).find(({ isDoubtful }) => !isDoubtful);

/** What may be a fault, but is also seen in healthy apps. */
export function oddAnswers(evidence: PortEvidence): string[] {
  const roots = sentFor(evidence.results, 'root');
  const isRootDown = roots.length > 0 && roots.every(({ status = 0 }) => status >= 500);
  return [
    ...findingsIn(evidence).flatMap(({ isDoubtful, message }) => (isDoubtful ? message : [])),
    ...(isRootDown
      ? [`The path of the pods' probe answers, but / gets ${describeOutcomes(roots)}. To fail on that, add --path /.`]
      : []),
  ];
}

/** The Service tells its clients to use TLS and the pods do not, or the reverse. */
function brokenPromise(evidence: PortEvidence): Finding | undefined {
  const { service, port } = evidence.before;
  const [promised, spoken] = [port && promisedProtocol(port), spokenProtocol(evidence)];
  if (!port || evidence.how.candidates.length === 0) return undefined;
  if (isTls(promised) && spoken === 'http') {
    // A load balancer may end TLS, and some charts send both their ports to one that can speak either.
    const endsTls = Object.keys(service.metadata.annotations ?? {}).some((key) => /ssl-cert|certificate|tls/.test(key));
    const isShared = service.spec.ports?.some(
      (other) => other.port !== port.port && other.targetPort === port.targetPort,
    );
    const message = `Clients of port ${port.port} will use TLS, but the pods speak plain HTTP, not TLS, on ${port.targetPort}.`;
    const fix = "Send to the pods' TLS port, turn TLS on in the app, or give the Service's port the name http.";
    return { ...failing('protocol-mismatch', 'service', message, fix), isDoubtful: endsTls || isShared };
  }
  // Many charts call a port http whether TLS is on or not, so the name alone promises nothing.
  if (!isTls(spoken) || promised !== 'http' || (port.port !== 80 && !port.appProtocol)) return undefined;
  const message = `Clients of port ${port.port} will use plain HTTP, but the pods speak only TLS on ${port.targetPort}.`;
  return failing(
    'protocol-mismatch',
    'service',
    message,
    "Send to the pods' plain port, or offer the Service on 443 as https.",
  );
}

function unlikePeers({ results, how }: PortEvidence): Finding | undefined {
  for (const purpose of how.question.status ? [] : (['pod', 'root'] as const)) {
    const answers = sentFor(results, purpose).filter(({ status }) => status);
    const best = Math.min(...answers.map(({ status = 0 }) => status));
    // A standby may redirect to its leader, and a busy pod may ask the client to wait.
    const odd = answers.filter(({ status = 0 }) => status !== 429 && status >= (best < 400 ? 400 : 500));
    const usual = answers.filter((each) => !odd.includes(each));
    if (odd.length === 0 || usual.length === 0) continue;
    const finding = diagnoseSomePods(odd, answers, `answer ${odd[0]?.request.path} unlike their peers`);
    return { ...finding, message: `${finding.message} The others give ${describeOutcomes(usual)}.` };
  }
  return undefined;
}

function unlikeOwnPort({ before, results }: PortEvidence): Finding | undefined {
  const bypassed = bypassedPort(before);
  const [[own], [target], [metrics]] = [
    sentFor(results, 'own port'),
    sentFor(results, 'pod'),
    sentFor(results, 'metrics'),
  ];
  if (!bypassed || !own?.status || !target?.status) return undefined;
  const isWorse = target.status >= 400 && own.status !== target.status && own.ok;
  if (!bypassed.targetName && !(isWorse && metrics?.status === 200)) return undefined;
  const { name, containerPort } = bypassed.own;
  const message = `The Service sends to port ${target.request.port} (${bypassed.targetName ?? 'metrics'}), which answers ${target.request.path} with HTTP ${target.status}. The app's own port, ${containerPort}, gives HTTP ${own.status}.`;
  const fix = patchAdvice(before, 'targetPort', name ?? containerPort);
  return { ...failing('port-mismatch', 'service', message, fix), isDoubtful: !isWorse };
}
