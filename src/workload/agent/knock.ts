import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { connect, isIPv6 } from 'node:net';
import { outcomes } from '../exchange.ts';
import type { Heard, Knock, Manner } from './protocol.ts';

/** A query for the root's name servers, which any DNS server answers somehow. */
const dnsQuery = Buffer.from('fd01010000010000000000000000020001', 'hex');

type Attempt = (knock: Knock, signal: AbortSignal) => Promise<number | undefined>;

const web: Attempt = async ({ manner, host, port, path, authority }, signal) => {
  const headers = { 'user-agent': 'faultdrill-check', ...(authority && { host: authority }) };
  // It tests the path, and sends nothing secret, so a private authority's certificate is no failure.
  const sent = (manner === 'https' ? https : http).get({
    host,
    port,
    path,
    headers,
    signal,
    agent: false,
    rejectUnauthorized: false,
  });
  const [response] = await once(sent, 'response');
  sent.on('error', () => {}).destroy();
  return response.statusCode;
};

const attempts: Record<Manner, Attempt> = {
  http: web,
  https: web,
  async connect({ host, port }, signal) {
    const socket = connect({ host, port, signal });
    await once(socket, 'connect');
    return void socket.destroy();
  },
  async udp({ host, port }, signal) {
    const socket = createSocket(isIPv6(host) ? 'udp6' : 'udp4');
    try {
      // Only a connected socket hears of a refusal.
      socket.connect(port, host);
      await once(socket, 'connect', { signal });
      socket.send(port === 53 ? dnsQuery : '\n');
      return void (await once(socket, 'message', { signal }));
    } finally {
      socket.close();
    }
  },
  async lookup({ host }, signal) {
    const late = once(signal, 'abort').then(() => Promise.reject({ code: 'EAI_AGAIN' }));
    return void (await Promise.race([lookup(host), late]));
  },
};

export async function knock(request: Knock): Promise<Heard> {
  const seconds = request.manner === 'lookup' ? 7 : request.manner === 'udp' ? 2 : 4;
  try {
    const status = await attempts[request.manner](request, AbortSignal.timeout(seconds * 1000));
    return {
      outcome: 'answered',
      status,
      ok: status === undefined || (request.expectStatus?.includes(status) ?? status < 500),
    };
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    return { outcome: outcomes[code] ?? (/^(HPE_|EPROTO|ERR_SSL)/.test(code) ? 'reset' : 'not sent'), ok: false };
  }
}
