import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import type { Protocol } from '../protocol.ts';
import { answerIn, textOf } from '../signature.ts';

/** A query for the root name servers. Every DNS server sends some reply to it. */
const dnsQuery = Buffer.from('fd01010000010000000000000000020001', 'hex');

export const udp: Protocol = {
  title: 'UDP',
  async speak(request, { id, signal }) {
    const { host, port } = request;
    const socket = createSocket(isIPv6(host) ? 'udp6' : 'udp4');
    try {
      // Only a connected socket is told about a refusal.
      socket.connect(port, host);
      await once(socket, 'connect', { signal });
      socket.send(textOf(request, id) || (port === 53 ? dnsQuery : '\n'));
      return answerIn(String((await once(socket, 'message', { signal }))[0]), id);
    } finally {
      socket.close();
    }
  },
};
