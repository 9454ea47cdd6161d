// Finds the cause of requests that failed, through the Service or at its pods.
import { isReady } from '../../kube/objects.ts';
import { ownerOf } from '../../kube/workload.ts';
import { isHttp, protocols } from '../../traffic/protocols.ts';
import { diagnoseNotReady, restartsOf } from './diagnose-objects.ts';
import { diagnoseWrongPort } from './diagnose-port.ts';
import { describeOutcomes, failuresIn, type PortEvidence, sentFor, wasConnected, wasRolling } from './evidence.ts';
import type { SentRequest } from './plan.ts';
import { type Diagnosis, failing } from './result.ts';
import { declaredPortsOf, isExternal, isHeadless, isMeshed, type PortState } from './snapshot.ts';

const remapping = ({ port }: PortState, [pod]: SentRequest[]): string =>
  `The pods answer on ${pod?.endpoint?.port}, but the Service's port is ${port?.port}. A headless Service does not map ports.`;

const isRemapped = ({ service, port }: PortState, [pod]: SentRequest[]): boolean =>
  isHeadless(service) && pod !== undefined && pod.endpoint?.port !== port?.port;

/** The reason why these failures are no outage, if there is one. */
export function excuseFailures(evidence: PortEvidence): string | undefined {
  const { before, results, isSwept } = evidence;
  const [viaService, direct] = [sentFor(results, 'service'), sentFor(results, 'pod')];
  const failed = failuresIn(viaService);
  if (failed.length === 0 && before.selected.some(isMeshed) && !direct.some(({ ok }) => ok))
    return 'The pods could not be tested one by one, because their mesh accepts only requests for a Service.';
  if (failuresIn(direct).length > 0) return undefined;
  if (isSwept && isRemapped(before, direct))
    return `${remapping(before, direct)} Only clients that look up the pods' port can connect.`;
  if (failed.length === viaService.length || failed.some(({ status }) => status)) return undefined;
  const share = `${failed.length} of ${viaService.length} requests failed (${describeOutcomes(failed)})`;
  if (wasRolling(evidence)) return `${share} while pods were being replaced. Every pod that stayed answers.`;
  const publishes = before.service.spec.publishNotReadyAddresses && !before.selected.every(isReady);
  return publishes ? `${share}, because the Service also publishes pods that are not Ready.` : undefined;
}

export function diagnoseFailures(portState: PortState, after: PortState, results: SentRequest[]): Diagnosis {
  const [viaService, direct] = [sentFor(results, 'service'), sentFor(results, 'pod')];
  const bad = failuresIn(direct);
  const restarts = new Map(portState.selected.map((pod) => [pod.metadata.uid, restartsOf(pod)]));
  const crashed = after.selected.find(
    (pod) =>
      restartsOf(pod) > (restarts.get(pod.metadata.uid) ?? Infinity) ||
      (portState.service.spec.publishNotReadyAddresses && !after.selected.some(isReady)) ||
      pod.status?.containerStatuses?.some(
        ({ ready, lastState, state }) => !ready && (lastState?.terminated || state?.terminated),
      ),
  );
  if (crashed && portState.endpoints.some(({ pod, ready }) => ready && pod?.metadata.uid === crashed.metadata.uid))
    return diagnoseNotReady(crashed, after.selected.length);
  if (bad.length > 0 && direct.some(({ ok }) => ok)) return diagnoseSomePods(bad, direct, 'fail');
  if (bad.length === 0 && isRemapped(portState, direct))
    return failing(
      'port-mismatch',
      'service',
      remapping(portState, direct),
      'Make port equal to targetPort, and make clients connect to that port.',
    );

  const failures = bad.length > 0 ? bad : failuresIn(viaService);
  const { pod, port } = bad[0]?.endpoint ?? {};
  const declared = declaredPortsOf(pod);
  const isUndeclared = declared.length > 0 && !declared.some(({ containerPort }) => containerPort === port);
  // On a wrong port, a NetworkPolicy drops the packets and a mesh's sidecar answers for the app.
  const isMasked = isMeshed(pod) || !failures.some(wasConnected);
  const isWrongPort = isUndeclared && isMasked && sentFor(results, 'other port').some(({ ok }) => ok);
  if (isWrongPort || bad.some(({ outcome }) => outcome === 'refused')) return diagnoseWrongPort(portState, results);
  if (failures.every(wasConnected))
    return diagnoseBadResponse(
      failures,
      viaService.some(({ ok }) => ok),
    );
  if (isExternal(portState.service))
    return failing(
      'network-path',
      'service',
      `${portState.service.spec.externalName} resolves, but port ${portState.port?.port} is not reachable (${describeOutcomes(failures)}).`,
      'Check the external server, and the rules for traffic that leaves the cluster.',
    );
  if (bad.length === 0)
    return failing(
      viaService.some(({ ok }) => ok) ? 'partial' : 'network-path',
      'service',
      `Every pod answers at its own address, but ${failures.length} of ${viaService.length} requests through the ClusterIP fail (${describeOutcomes(failures)}).`,
      "Check kube-proxy or the network plugin on the probe's node, and the Service's internalTrafficPolicy.",
    );
  return failing(
    'network-path',
    'pods',
    `Ready pods neither accept nor refuse a connection on port ${port} (${describeOutcomes(bad)}), so the network is dropping packets.`,
    "Check for a NetworkPolicy or a node firewall. If only some clients are allowed, give the probe a client's labels with --from.",
  );
}

/** `verb` says what the odd ones do. */
export function diagnoseSomePods(odd: SentRequest[], all: SentRequest[], verb: string): Diagnosis {
  const names = odd.slice(0, 3).map(({ endpoint }) => endpoint?.pod?.metadata.name ?? endpoint?.address);
  const owners = new Set(all.map(({ endpoint }) => ownerOf(endpoint?.pod)));
  const fix =
    owners.size > 1
      ? 'The pods have different owners. Narrow the selector, or use a named targetPort, which skips pods without it.'
      : 'Compare those pods with the others, and make the readiness probe use the same port and path.';
  const message = `${odd.length} of ${all.length} ready endpoints ${verb} (${describeOutcomes(odd)}): ${names.join(', ')}.`;
  return failing('partial', 'pods', message, fix);
}

function diagnoseBadResponse(failures: SentRequest[], someWork: boolean): Diagnosis {
  const { outcome, status, request } = failures[0] as SentRequest;
  const { protocol, path } = request;
  const isOnlyConnected = (protocol === 'tcp' || protocol === 'tls') && !request.body;
  const plain = protocol.startsWith('grpc') ? 'health check' : `${protocols[protocol].title} request`;
  const subject = isOnlyConnected ? '' : isHttp(protocol) ? `request for ${path}` : plain;
  const readLog = `Read the app's log. If that answer is normal, set ${status ? '--path or --expect-status' : "the port's `protocol` or `body`"}.`;
  const advice: Partial<Record<SentRequest['outcome'], string>> = {
    answered: readLog,
    rejected: readLog,
    'no answer':
      'The app hangs or is slow. Read its log, and check what it waits for. If it is only slow, raise --timeout.',
    'another protocol':
      'The port does not speak what its name suggests. Set its appProtocol, or its `protocol` for `check`.',
    'wants a certificate':
      'The server does not accept the client certificate. Check who signed it, and when it expires.',
  };
  const what = `${subject ? `the ${subject} fails` : 'they do not stay open'}${someWork ? ' some of the time' : ''}`;
  return failing(
    someWork ? 'partial' : 'bad-response',
    'pods',
    `Connections are accepted, but ${what} (${describeOutcomes(failures)}).`,
    advice[outcome] ??
      "A proxy or sidecar with nothing behind it does that. Read the log of each of the pod's containers.",
  );
}
