import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { connect, isIPv6 } from 'node:net';
import { outcomes } from '../exchange.ts';
import type { ProbeRequest, ProbeResult, ProbeType } from './protocol.ts';

/** A query for the root name servers. Every DNS server sends some reply to it. */
const dnsQuery = Buffer.from('fd01010000010000000000000000020001', 'hex');

type Sender = (send: ProbeRequest, signal: AbortSignal) => Promise<number | undefined>;

const httpGet: Sender = async ({ type, host, port, path, hostHeader }, signal) => {
  const headers = { 'user-agent': 'faultdrill-check', ...(hostHeader && { host: hostHeader }) };
  // The request only tests the network path and holds no secret, so a certificate from a private CA is accepted.
  const sent = (type === 'https' ? https : http).get({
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

const senders: Record<ProbeType, Sender> = {
  http: httpGet,
  https: httpGet,
  async connect({ host, port }, signal) {
    const socket = connect({ host, port, signal });
    await once(socket, 'connect');
    return void socket.destroy();
  },
  async udp({ host, port }, signal) {
    const socket = createSocket(isIPv6(host) ? 'udp6' : 'udp4');
    try {
      // Only a connected UDP socket gets an error when the port is closed.
      socket.connect(port, host);
      await once(socket, 'connect', { signal });
      socket.send(port === 53 ? dnsQuery : '\n');
      return void (await once(socket, 'message', { signal }));
    } finally {
      socket.close();
    }
  },
  async lookup({ host }, signal) {
    const timedOut = once(signal, 'abort').then(() => Promise.reject({ code: 'EAI_AGAIN' }));
    return void (await Promise.race([lookup(host), timedOut]));
  },
};

export async function send(request: ProbeRequest): Promise<ProbeResult> {
  const seconds = request.type === 'lookup' ? 7 : request.type === 'udp' ? 2 : 4;
  try {
    const status = await senders[request.type](request, AbortSignal.timeout(seconds * 1000));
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
