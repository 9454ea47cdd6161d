import { isTls, type ProbeRequest, type ProbeResult, type ProbeType } from './protocol.ts';

/** The first of the types that the address speaks. It stops at a server that waits in silence, or is not there. */
export async function detect(
  request: ProbeRequest,
  types: ProbeType[],
  send: (request: ProbeRequest) => Promise<ProbeResult>,
): Promise<ProbeType | undefined> {
  const ask = (type: ProbeType) => send({ ...request, type, seconds: 2, expectBody: undefined });
  let handshake: ProbeResult | undefined;
  let doubtful: ProbeType | undefined;
  for (const type of types) {
    if (isTls(type)) {
      handshake ??= await ask('tls');
      if (handshake.outcome === 'wants a certificate') return 'tls';
      if (handshake.outcome !== 'answered') continue;
      if (type === 'tls') return type;
    }
    const { outcome, status } = await ask(type);
    // nginx and Go answer plain HTTP on a TLS port with 400.
    if (type === 'http' && status === 400) doubtful = type;
    else if (outcome === 'answered') return type;
    else if (!isTls(type) && !['reset', 'closed', 'another protocol'].includes(outcome)) break;
  }
  return doubtful;
}
