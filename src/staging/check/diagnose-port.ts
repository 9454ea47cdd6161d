import { quote } from '../../util/quote.ts';
import { describeOutcomes, failuresIn, sentFor } from './evidence.ts';
import { meantPort } from './own-port.ts';
import type { SentRequest } from './plan.ts';
import { type Diagnosis, failing } from './result.ts';
import { declaredPortsOf, type PortState } from './snapshot.ts';

/** The advice to set one field of the Service's port, with the command on a second line. */
export function patchAdvice({ service, port }: PortState, field: string, value: string | number): string {
  const { namespace, name } = service.metadata;
  const patch = [{ op: 'replace', path: `/spec/ports/${port && service.spec.ports?.indexOf(port)}/${field}`, value }];
  return `Set ${field} to ${value}, in the manifest too:\nkubectl -n ${namespace} patch service ${name} --type json -p ${quote(JSON.stringify(patch))}`;
}

/** Ready pods do not take connections on the Service's targetPort. */
export function diagnoseWrongPort(portState: PortState, results: SentRequest[]): Diagnosis {
  const { port } = portState;
  const bad = failuresIn(sentFor(results, 'pod'));
  const { port: target, pod } = bad[0]?.endpoint ?? {};
  const declared = declaredPortsOf(pod);
  const others = sentFor(results, 'other port');
  const own = declared.find(({ containerPort, protocol }) => containerPort === target && protocol === port?.protocol);
  const otherProtocol = declared.find(({ containerPort }) => containerPort === target)?.protocol;
  if (otherProtocol && !own) {
    const isSure = failuresIn(others.filter(({ request }) => request.port === target)).length === 0;
    return failing(
      'protocol-mismatch',
      'service',
      `The Service sends ${port?.protocol} to port ${target}, which the pods declare as ${otherProtocol}.`,
      isSure
        ? patchAdvice(portState, 'protocol', otherProtocol)
        : `The pods refuse ${otherProtocol} there too. Add --deep to read their sockets.`,
    );
  }

  const sibling = sentFor(results, 'sibling').find(({ ok, endpoint }) => ok && endpoint?.port !== target);
  const answering = [...new Set(others.filter(({ ok }) => ok).map(({ request }) => request.port))];
  const refuses = `Ready pods do not accept connections on port ${target} (${describeOutcomes(bad)})`;
  // If the pods declare the target port, another port that answers may only be a metrics port.
  if (own || (!sibling && declared.length === 0)) {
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
  const meant = meantPort(portState, pod, answering);
  const evidence = [
    answering.length > 0
      ? `They answer on ${answering.join(', ')}.`
      : `They declare ${declared.map(({ containerPort }) => containerPort).join(', ') || 'no port'}.`,
    ...(sibling ? [`Service ${sibling.via} reaches the same pods on ${sibling.endpoint?.port}.`] : []),
  ];
  const diagnosis = failing(
    'port-mismatch',
    'service',
    `${refuses}, which is the Service's targetPort. ${evidence.join(' ')}`,
    meant
      ? patchAdvice(portState, 'targetPort', meant.name ?? meant.containerPort)
      : 'Set targetPort to the port that the app serves its clients on. Add --deep to see where it listens.',
  );
  return { ...diagnosis, isUnsure: !meant };
}
