import { isTls } from './protocols.ts';
import type { ProtocolName, Reply } from './request.ts';

/** What to try, in order, on a port that nothing is known of. */
export const anyProtocol: ProtocolName[] = [
  ...(['http', 'https', 'grpcs', 'tls', 'grpc', 'h2c'] as const),
  ...(['redis', 'postgres', 'memcached'] as const),
];

/** The first of the candidates that a port speaks. It stops at a server that waits in silence, or is not there. */
export async function detect(
  candidates: ProtocolName[],
  ask: (protocol: ProtocolName) => Promise<Reply>,
): Promise<ProtocolName | undefined> {
  let handshake: Reply | undefined;
  let doubtful: ProtocolName | undefined;
  for (const protocol of candidates) {
    if (isTls(protocol)) {
      handshake ??= await ask('tls');
      if (handshake.reason === 'wants a certificate') return 'tls';
      if (handshake.outcome !== 'answered') continue;
      if (protocol === 'tls') return protocol;
    }
    const { outcome, status } = await ask(protocol);
    // nginx and Go answer plain HTTP on a TLS port with 400.
    if (protocol === 'http' && status === 400) doubtful = protocol;
    else if (outcome === 'answered' || outcome === 'rejected') return protocol;
    else if (!isTls(protocol) && outcome !== 'reset') break;
  }
  return doubtful;
}
