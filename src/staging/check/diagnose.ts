import { quote } from '../../util/quote.ts';
import { counted } from '../../util/text.ts';
import { diagnoseIngress, diagnoseNoEndpoints, diagnoseNotReady, restartsOf } from './diagnose-objects.ts';
import { describeOutcomes, failuresIn, type PortEvidence, sentFor } from './evidence.ts';
import type { SentRequest } from './plan.ts';
import { type Diagnosis, failing, inconclusive } from './result.ts';
import { declaredPortsOf, isExternal, isHeadless, type PortState } from './snapshot.ts';

export function diagnose({ before, results, after }: PortEvidence): Diagnosis {
  // Check `before` too. If the first endpoints appeared during the requests, the results prove nothing.
  const noEndpoints = diagnoseNoEndpoints(after) ?? diagnoseNoEndpoints(before);
  if (noEndpoints) return noEndpoints;
  if (typeof results === 'string')
    return (
      diagnoseIngress(after) ??
      inconclusive(
        `No request could be sent, because the probe pod did not run: ${results}`,
        'Set --probe-image to an image with Node that the cluster can pull, or run the probe elsewhere with --from.',
      )
    );

  const [viaService, direct] = [sentFor(results, 'service'), sentFor(results, 'pod')];
  const dnsFailed = failuresIn(sentFor(results, 'dns')).length > 0;
  if (isExternal(before.service) && dnsFailed)
    return failing(
      'dns',
      'dns',
      `The Service's external name, ${before.service.spec.externalName}, does not resolve from the cluster.`,
      "Correct externalName, or check the cluster's DNS.",
    );
  if (failuresIn([...viaService, ...direct]).length > 0) return diagnoseFailures(before, after, results);
  if (dnsFailed)
    return failing(
      'dns',
      'dns',
      "The Service's name does not resolve, although the Service has ready endpoints.",
      'Check CoreDNS and its configuration, and check whether a NetworkPolicy blocks port 53.',
    );
  const wrongIngress = diagnoseIngress(after);
  if (wrongIngress) return wrongIngress;
  if (viaService.length === 0)
    return inconclusive(
      before.port
        ? 'The name resolves, but SCTP cannot be tested.'
        : 'The name resolves, but the Service lists no port to send to.',
      before.port ? undefined : 'Name a port, as NAMESPACE/SERVICE:PORT.',
    );
  if (!viaService.some(({ ok }) => ok))
    return inconclusive(
      'No datagram was refused, but none was answered. Many UDP servers never answer, so the result is inconclusive.',
    );
  const summary =
    viaService[0]?.request.type === 'connect'
      ? `${counted(viaService.length, 'connection')} accepted`
      : `${counted(viaService.length, 'request')} answered (${describeOutcomes(viaService)})`;
  return { status: 'pass', cause: null, message: `${summary}.` };
}

function diagnoseFailures(portState: PortState, after: PortState, results: SentRequest[]): Diagnosis {
  const [viaService, direct] = [sentFor(results, 'service'), sentFor(results, 'pod')];
  const bad = failuresIn(direct);
  const restarts = new Map(portState.selected.map((pod) => [pod.metadata.uid, restartsOf(pod)]));
  const crashed = after.selected.find(
    (pod) =>
      restartsOf(pod) > (restarts.get(pod.metadata.uid) ?? Infinity) ||
      pod.status?.containerStatuses?.some(
        ({ ready, lastState, state }) => !ready && (lastState?.terminated || state?.terminated),
      ),
  );
  if (crashed && portState.endpoints.some(({ pod, ready }) => ready && pod?.metadata.uid === crashed.metadata.uid))
    return diagnoseNotReady(crashed, after.selected.length);

  if (bad.length > 0 && direct.some(({ ok }) => ok)) {
    const names = bad.slice(0, 3).map(({ endpoint }) => endpoint?.pod?.metadata.name ?? endpoint?.address);
    const owners = new Set(direct.map(({ endpoint }) => endpoint?.pod?.metadata.ownerReferences?.[0]?.name));
    const fix =
      owners.size > 1
        ? 'The pods have different owners. Narrow the selector, or use a named targetPort, which skips pods without it.'
        : 'Compare those pods with the others, and make the readiness probe use the same port and path.';
    return failing(
      'partial',
      'pods',
      `${bad.length} of ${direct.length} ready endpoints fail (${describeOutcomes(bad)}): ${names.join(', ')}.`,
      fix,
    );
  }
  const failures = bad.length > 0 ? bad : failuresIn(viaService);
  if (bad.length === 0 && isHeadless(portState.service) && direct[0]?.endpoint?.port !== portState.port?.port) {
    return failing(
      'port-mismatch',
      'service',
      `The pods answer on ${direct[0]?.endpoint?.port}, but the Service's port is ${portState.port?.port}. A headless Service does not map ports.`,
      'Make port equal to targetPort, and make clients connect to that port.',
    );
  }
  if (failures.every(({ outcome }) => outcome === 'answered' || outcome === 'reset')) {
    const some = viaService.some(({ ok }) => ok);
    const fix = failures[0]?.status
      ? "Read the app's log. If that response is normal for this path, use --path or --expect-status."
      : 'The port may not use the protocol that its name suggests. Set its appProtocol.';
    return failing(
      some ? 'partial' : 'bad-response',
      'pods',
      `The connection succeeds, but ${some ? 'some requests to' : 'the request to'} ${failures[0]?.request.path} ${some ? 'get' : 'gets'} ${describeOutcomes(failures)}.`,
      fix,
    );
  }
  if (isExternal(portState.service))
    return failing(
      'network-path',
      'service',
      `${portState.service.spec.externalName} resolves, but port ${portState.port?.port} is not reachable (${describeOutcomes(failures)}).`,
      'Check the external server, and the rules for traffic that leaves the cluster.',
    );
  if (bad.length === 0) {
    const cause = viaService.some(({ ok }) => ok) ? 'partial' : 'network-path';
    return failing(
      cause,
      'service',
      `Every pod answers at its own address, but ${failures.length} of ${viaService.length} requests through the ClusterIP fail (${describeOutcomes(failures)}).`,
      "Check kube-proxy or the network plugin on the probe's node, and the Service's internalTrafficPolicy.",
    );
  }
  return bad.some(({ outcome }) => outcome === 'refused')
    ? diagnoseRefused(portState, results)
    : diagnoseDropped(portState, results);
}

function diagnoseDropped(portState: PortState, results: SentRequest[]): Diagnosis {
  const bad = failuresIn(sentFor(results, 'pod'));
  const target = bad[0]?.endpoint;
  const declared = declaredPortsOf(target?.pod);
  // A NetworkPolicy drops packets to a wrong port, so the request times out and is not refused.
  const isUndeclared = declared.length > 0 && !declared.some(({ containerPort }) => containerPort === target?.port);
  if (isUndeclared && sentFor(results, 'other port').some(({ ok }) => ok)) return diagnoseRefused(portState, results);
  return failing(
    'network-path',
    'pods',
    `Ready pods neither answer nor refuse on port ${target?.port} (${describeOutcomes(bad)}), so the network is dropping packets.`,
    "Check for a NetworkPolicy or a node firewall. If only some clients are allowed, give the probe a client's labels with --from.",
  );
}

function diagnoseRefused({ service, port }: PortState, results: SentRequest[]): Diagnosis {
  const bad = failuresIn(sentFor(results, 'pod'));
  const { port: target, pod } = bad[0]?.endpoint ?? {};
  const declared = declaredPortsOf(pod);
  const index = port && service.spec.ports?.indexOf(port);
  const patch = (field: string, value: unknown) =>
    `kubectl -n ${service.metadata.namespace} patch service ${service.metadata.name} --type json -p ${quote(JSON.stringify([{ op: 'replace', path: `/spec/ports/${index}/${field}`, value }]))}`;
  const own = declared.find(({ containerPort, protocol }) => containerPort === target && protocol === port?.protocol);
  const otherProtocol = declared.find(({ containerPort }) => containerPort === target);
  if (otherProtocol && !own)
    return failing(
      'protocol-mismatch',
      'service',
      `The Service sends ${port?.protocol} to port ${target}, which the pods declare as ${otherProtocol.protocol}.`,
      `Give the Service that protocol:\n${patch('protocol', otherProtocol.protocol)}`,
    );

  const sibling = sentFor(results, 'sibling').find(({ ok, endpoint }) => ok && endpoint?.port !== target);
  const answering = [
    ...new Set(
      sentFor(results, 'other port')
        .filter(({ ok }) => ok)
        .map(({ request }) => request.port),
    ),
  ];
  const refuses = `Ready pods do not accept connections on port ${target} (${describeOutcomes(bad)})`;
  const better = answering.find((each) => each === sibling?.endpoint?.port) ?? answering[0] ?? sibling?.endpoint?.port;
  // If the pods declare the target port, another port that answers may only be a metrics port.
  if (own || (better === undefined && declared.length === 0)) {
    const otherPortsNote = answering.length > 0 ? ` They do answer on ${answering.join(', ')}.` : '';
    return failing(
      'not-listening',
      'pods',
      `${refuses}${own ? ', although they declare it' : ''}.${otherPortsNote}`,
      pod
        ? "The app listens on another port, or only on loopback or IPv6. Add --deep to read the pod's sockets."
        : 'Check that the server at that address is running and listens on that port.',
    );
  }
  const choice = declared.find(({ containerPort }) => containerPort === better)?.name ?? better;
  const evidence = [
    answering.length > 0
      ? `They answer on ${answering.join(', ')}.`
      : `They declare ${declared.map(({ containerPort }) => containerPort).join(', ') || 'no port'}.`,
    ...(sibling ? [`Service ${sibling.via} reaches the same pods on ${sibling.endpoint?.port}.`] : []),
  ];
  return failing(
    'port-mismatch',
    'service',
    `${refuses}, which is the Service's targetPort. ${evidence.join(' ')}`,
    choice
      ? `Set targetPort to ${choice}, in the manifest too:\n${patch('targetPort', choice)}`
      : 'Set targetPort to the port that the app listens on. Add --deep to find that port.',
  );
}
