import { quote } from '../../util/quote.ts';
import { counted } from '../../util/text.ts';
import { outcomeOf } from '../../workload/traffic.ts';
import { notReady, restartsOf, strayIngress, whyUnserved } from './objects.ts';
import { ingressRulesOf, type Result } from './plan.ts';
import { type Diagnosis, failing, type Hop, type HopName, unknowable } from './result.ts';
import { declaredIn, isExternal, isHeadless, type Route, servingIn } from './route.ts';

/** One port as it was before the requests, what they met (or why none was sent), and the port as it was afterwards. */
export interface Evidence {
  before: Route;
  results: Result[] | string;
  after: Route;
}

const sentFor = (results: Result[] | string, purpose: Result['for']): Result[] =>
  typeof results === 'string' ? [] : results.filter((each) => each.for === purpose);

/** Silence from a UDP port says nothing: many never answer. */
const isSilence = ({ knock, outcome }: Result): boolean => knock.manner === 'udp' && outcome === 'timed out';
const failuresIn = (results: Result[]): Result[] => results.filter((each) => !each.ok && !isSilence(each));
const tell = (results: Result[]): string => [...new Set(results.map(outcomeOf))].join(', ');

export function diagnose({ before, results, after }: Evidence): Diagnosis {
  // A port that got its first endpoints while the requests were out has been shown neither way.
  const unserved = whyUnserved(after) ?? whyUnserved(before);
  if (unserved) return unserved;
  if (typeof results === 'string')
    return (
      strayIngress(after) ??
      unknowable(
        `No request could be sent, because the probe pod did not run: ${results}`,
        'Give --probe-image an image with Node that the cluster can pull, or run the probe elsewhere with --from.',
      )
    );

  const [through, direct] = [sentFor(results, 'service'), sentFor(results, 'pod')];
  const dnsFailed = failuresIn(sentFor(results, 'dns')).length > 0;
  if (isExternal(before.service) && dnsFailed)
    return failing(
      'dns',
      'dns',
      `Its external name, ${before.service.spec.externalName}, does not resolve from the cluster.`,
      "Correct externalName, or look at the cluster's DNS.",
    );
  if (failuresIn([...through, ...direct]).length > 0) return whyFailing(before, after, results);
  if (dnsFailed)
    return failing(
      'dns',
      'dns',
      "The Service's name does not resolve, although its addresses are in order.",
      'Look at CoreDNS and its configuration, and at any NetworkPolicy that keeps pods from port 53.',
    );
  const stray = strayIngress(after);
  if (stray) return stray;
  if (through.length === 0)
    return unknowable(
      before.port
        ? 'The name resolves, but SCTP cannot be tested.'
        : 'The name resolves, but the Service lists no port to send to.',
      before.port ? undefined : 'Name one, as NAMESPACE/SERVICE:PORT.',
    );
  if (!through.some(({ ok }) => ok))
    return unknowable(
      'No datagram was refused, but none was answered. Many UDP servers never answer, so this shows nothing.',
    );
  const did =
    through[0]?.knock.manner === 'connect'
      ? `${counted(through.length, 'connection')} accepted`
      : `${counted(through.length, 'request')} answered (${tell(through)})`;
  return { status: 'pass', cause: null, message: `${did}.` };
}

function whyFailing(route: Route, after: Route, results: Result[]): Diagnosis {
  const [through, direct] = [sentFor(results, 'service'), sentFor(results, 'pod')];
  const bad = failuresIn(direct);
  const restarts = new Map(route.selected.map((pod) => [pod.metadata.uid, restartsOf(pod)]));
  const crashed = after.selected.find(
    (pod) =>
      restartsOf(pod) > (restarts.get(pod.metadata.uid) ?? Infinity) ||
      pod.status?.containerStatuses?.some(
        ({ ready, lastState, state }) => !ready && (lastState?.terminated || state?.terminated),
      ),
  );
  if (crashed && route.endpoints.some(({ pod, ready }) => ready && pod?.metadata.uid === crashed.metadata.uid))
    return notReady(crashed, after.selected.length);

  if (bad.length > 0 && direct.some(({ ok }) => ok)) {
    const names = bad.slice(0, 3).map(({ endpoint }) => endpoint?.pod?.metadata.name ?? endpoint?.address);
    const owners = new Set(direct.map(({ endpoint }) => endpoint?.pod?.metadata.ownerReferences?.[0]?.name));
    const fix =
      owners.size > 1
        ? 'They have different owners: narrow the selector, or use a named targetPort, which skips pods without it.'
        : 'Compare those pods with the others, and make the readiness probe ask the same port and path.';
    return failing(
      'partial',
      'pods',
      `${bad.length} of ${direct.length} ready endpoints fail (${tell(bad)}): ${names.join(', ')}.`,
      fix,
    );
  }
  const failures = bad.length > 0 ? bad : failuresIn(through);
  if (bad.length === 0 && isHeadless(route.service) && direct[0]?.endpoint?.port !== route.port?.port) {
    return failing(
      'port-mismatch',
      'service',
      `The pods answer on ${direct[0]?.endpoint?.port}, but the Service names ${route.port?.port}, and nothing maps a headless Service's port.`,
      'Make port equal to targetPort, and have clients dial that.',
    );
  }
  if (failures.every(({ outcome }) => outcome === 'answered' || outcome === 'reset')) {
    const some = through.some(({ ok }) => ok);
    const fix = failures[0]?.status
      ? "Read the app's log. If that answer is normal for this path, give --path or --expect-status."
      : 'The port may not speak what its name says. Set its appProtocol.';
    return failing(
      some ? 'partial' : 'bad-response',
      'pods',
      `The connection is made, but ${some ? 'some requests to' : 'the request to'} ${failures[0]?.knock.path} ${some ? 'get' : 'gets'} ${tell(failures)}.`,
      fix,
    );
  }
  if (isExternal(route.service))
    return failing(
      'network-path',
      'service',
      `${route.service.spec.externalName} resolves, but port ${route.port?.port} is not reached (${tell(failures)}).`,
      'Check the far end, and what lets traffic leave the cluster.',
    );
  if (bad.length === 0) {
    const cause = through.some(({ ok }) => ok) ? 'partial' : 'network-path';
    return failing(
      cause,
      'service',
      `Every pod answers at its own address, but ${failures.length} of ${through.length} requests through the ClusterIP fail (${tell(failures)}).`,
      "Look at kube-proxy or the network plugin on the probe's node, and at internalTrafficPolicy.",
    );
  }
  return bad.some(({ outcome }) => outcome === 'refused') ? whyRefused(route, results) : blocked(route, results);
}

function blocked(route: Route, results: Result[]): Diagnosis {
  const bad = failuresIn(sentFor(results, 'pod'));
  const target = bad[0]?.endpoint;
  const declared = declaredIn(target?.pod);
  // Behind a NetworkPolicy, a wrong port is dropped where it would have been refused.
  const isStray = declared.length > 0 && !declared.some(({ containerPort }) => containerPort === target?.port);
  if (isStray && sentFor(results, 'other port').some(({ ok }) => ok)) return whyRefused(route, results);
  return failing(
    'network-path',
    'pods',
    `Ready pods neither answer nor refuse on port ${target?.port} (${tell(bad)}), so packets are lost on the way.`,
    "Look for a NetworkPolicy or a node firewall. If only certain callers are admitted, borrow one's labels with --from.",
  );
}

function whyRefused({ service, port }: Route, results: Result[]): Diagnosis {
  const bad = failuresIn(sentFor(results, 'pod'));
  const { port: target, pod } = bad[0]?.endpoint ?? {};
  const declared = declaredIn(pod);
  const index = port && service.spec.ports?.indexOf(port);
  const patch = (field: string, value: unknown) =>
    `kubectl -n ${service.metadata.namespace} patch service ${service.metadata.name} --type json -p ${quote(JSON.stringify([{ op: 'replace', path: `/spec/ports/${index}/${field}`, value }]))}`;
  const own = declared.find(({ containerPort, protocol }) => containerPort === target && protocol === port?.protocol);
  const twin = declared.find(({ containerPort }) => containerPort === target);
  if (twin && !own)
    return failing(
      'protocol-mismatch',
      'service',
      `The Service sends ${port?.protocol} to port ${target}, which the pods declare as ${twin.protocol}.`,
      `Give the Service that protocol:\n${patch('protocol', twin.protocol)}`,
    );

  const sibling = sentFor(results, 'sibling').find(({ ok, endpoint }) => ok && endpoint?.port !== target);
  const answering = [
    ...new Set(
      sentFor(results, 'other port')
        .filter(({ ok }) => ok)
        .map(({ knock }) => knock.port),
    ),
  ];
  const refuses = `Ready pods do not take connections on port ${target} (${tell(bad)})`;
  const better = answering.find((each) => each === sibling?.endpoint?.port) ?? answering[0] ?? sibling?.endpoint?.port;
  // Where the port is declared, another that answers may be just a metrics port.
  if (own || (better === undefined && declared.length === 0)) {
    const aside = answering.length > 0 ? ` They do answer on ${answering.join(', ')}.` : '';
    return failing(
      'not-listening',
      'pods',
      `${refuses}${own ? ', although they declare it' : ''}.${aside}`,
      pod
        ? "The app listens on another port, or only on loopback or IPv6. Add --deep to read the pod's sockets."
        : 'Check that the server at that address runs, and on that port.',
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
      : 'Set targetPort to the port that the app listens on. --deep finds it.',
  );
}

/** The path, hop by hop, with what was seen at each. */
export function hopsOf({ before, results, after }: Evidence, { at }: Diagnosis): Hop[] {
  const { service, port, endpoints } = before;
  const hop = (name: HopName, status: Hop['status'], detail: string): Hop => ({
    name,
    port: port ? `${port.port}/${port.protocol}` : null,
    status: name === at ? 'fail' : status,
    broken: name === at,
    detail,
  });
  const sent = (name: HopName, purpose: Result['for'], where: string, otherwise: string) => {
    const all = sentFor(results, purpose);
    if (all.length === 0) return hop(name, 'skipped', typeof results === 'string' ? 'not tried' : otherwise);
    const [bad, good] = [failuresIn(all), all.filter(({ ok }) => ok)];
    if (bad.length > 0) return hop(name, 'fail', `${where}: ${bad.length} of ${all.length} failed (${tell(bad)})`);
    return good.length > 0
      ? hop(name, 'pass', `${where}: ${good.length} of ${all.length} answered`)
      : hop(name, 'unknown', `${where}: silence`);
  };
  const serving = servingIn(before);
  const address = isExternal(service)
    ? service.spec.externalName
    : isHeadless(service)
      ? 'each address'
      : service.spec.clusterIP;
  const rules = ingressRulesOf(after).map(
    ({ ingress, backend }) => `${ingress.metadata.name} sends ${backend.route} to ${backend.port}`,
  );
  const noIngress = after.around.ingresses ? 'none' : 'you may not list Ingresses';
  return [
    sent('dns', 'dns', `${service.metadata.name}.${service.metadata.namespace}.svc`, ''),
    sent(
      'service',
      'service',
      `${address}:${port?.port}${isExternal(service) ? '' : ` → ${port?.targetPort}`}`,
      'nothing to dial',
    ),
    isExternal(service)
      ? hop('endpoints', 'skipped', 'an external name has none')
      : hop(
          'endpoints',
          serving.length > 0 ? 'pass' : 'fail',
          `${serving.length} of ${endpoints.length} ready, with a port`,
        ),
    sent('pods', 'pod', `port ${[...new Set(serving.map((each) => each.port))].join(', ')}`, 'none to dial'),
    sent('node-port', 'node-port', `port ${port?.nodePort}`, port?.nodePort ? 'not tried' : 'none'),
    sent(
      'ingress',
      'ingress',
      rules[0] ?? '',
      rules.length > 0 ? `${rules.slice(0, 3).join('; ')}; no request sent` : noIngress,
    ),
  ];
}
