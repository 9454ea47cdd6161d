import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, isIPv6 } from 'node:net';
import { outcomes } from '../exchange.ts';
import { type ProbeRequest, type ProbeResult, usualSeconds } from './protocol.ts';
import { type Answer, Failure, speak } from './speak.ts';

/** A query for the root name servers. Every DNS server sends some reply to it. */
const dnsQuery = Buffer.from('fd01010000010000000000000000020001', 'hex');

async function within<T>(seconds: number, outcome: ProbeResult['outcome'], work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(() => reject(new Failure(outcome)), seconds * 1000);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

async function overUdp({ host, port, seconds = 2 }: ProbeRequest): Promise<Answer> {
  const socket = createSocket(isIPv6(host) ? 'udp6' : 'udp4');
  // Only a connected UDP socket gets an error when the port is closed.
  socket.connect(port, host);
  socket.on('connect', () => socket.send(port === 53 ? dnsQuery : '\n'));
  const [message] = await within(seconds, 'timed out', once(socket, 'message')).finally(() => socket.close());
  return { body: String(message) };
}

async function overTcp(request: ProbeRequest): Promise<Answer> {
  const socket = connect({ host: request.host, port: request.port }).on('error', () => {});
  try {
    await within(request.seconds ?? usualSeconds.connect, 'timed out', once(socket, 'connect'));
    return await within(request.seconds ?? usualSeconds.answer, 'no answer', speak(socket, request));
  } finally {
    socket.destroy();
  }
}

export async function send(request: ProbeRequest): Promise<ProbeResult> {
  const { type, host, expectStatus, expectBody, certificate } = request;
  try {
    if (type === 'lookup') return await within(7, 'name not resolved', lookup(host)).then(() => answered);
    const { status, body = '', complaint } = await (type === 'udp' ? overUdp : overTcp)(request);
    const isGood = status === undefined || (expectStatus?.includes(status) ?? status < 500);
    const lacks = isGood && expectBody && !new RegExp(expectBody).test(body);
    const detail = complaint ?? (lacks ? `an answer without /${expectBody}/` : undefined);
    return { outcome: 'answered', status, detail, ok: isGood && !detail };
  } catch (error) {
    const outcome = outcomeOf(error as NodeJS.ErrnoException);
    // A server that asks for a certificate is up. That is all that can be known without one.
    const ok = outcome === 'wants a certificate' && !certificate;
    return { outcome, ok, detail: outcome === 'not sent' ? (error as Error).message : undefined };
  }
}

const answered: ProbeResult = { outcome: 'answered', ok: true };

function outcomeOf(error: NodeJS.ErrnoException): ProbeResult['outcome'] {
  if (error instanceof Failure) return error.outcome;
  const { code = '', message } = error;
  if (/alert (certificate required|bad certificate|unknown ca|handshake failure|certificate)/.test(message))
    return 'wants a certificate';
  if (/^(HPE_|EPROTO|ERR_SSL|ERR_HTTP2)/.test(code)) return 'another protocol';
  return outcomes[code] ?? 'not sent';
}
