import { randomUUID } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { Resolver } from 'node:dns/promises';
import { once } from 'node:events';
import { get } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Reply, Request } from './traffic.ts';

export const outcomes: Record<string, Reply['outcome']> = {
  ECONNREFUSED: 'refused',
  ABORT_ERR: 'timed out',
  ETIMEDOUT: 'timed out',
  ETIMEOUT: 'timed out',
  EHOSTUNREACH: 'unreachable',
  ENETUNREACH: 'unreachable',
  ECONNRESET: 'reset',
  EPIPE: 'reset',
  ENOTFOUND: 'name not resolved',
  EAI_AGAIN: 'name not resolved',
  ESERVFAIL: 'name not resolved',
  EREFUSED: 'name not resolved',
  ENODATA: 'name not resolved',
};

/** Sends one request on a new connection. Failure is a result, never an exception. */
export async function exchange(request: Request): Promise<Reply> {
  const id = randomUUID();
  const signal = AbortSignal.timeout(request.timeoutMs ?? 3000);
  try {
    const { signed, ...answer } = await { http, tcp, udp, dns }[request.protocol](request, id, signal);
    return { outcome: 'answered', ...answer, body: answer.body.slice(0, 4096), by: signer(signed, id) };
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    return { outcome: outcomes[code] ?? (code.startsWith('HPE_') ? 'reset' : 'not sent'), body: message };
  }
}

type Exchange = (
  request: Request,
  id: string,
  signal: AbortSignal,
) => Promise<{ body: string; status?: number; signed?: string }>;

const http: Exchange = async ({ host, port, path, headers }, id, signal) => {
  const sent = get({ host, port, path, signal, agent: false, headers: { ...headers, 'x-request-id': id } });
  const [response] = await once(sent, 'response');
  // From here on a failure also reaches the response, which is being read.
  sent.on('error', () => {});
  return { status: response.statusCode, signed: response.headers['x-served-by'], body: await text(response) };
};

/** The line protocol: "ID COMMAND" is answered by a signature, a new line, and the result. */
const unframe = (answer: string) => ({ signed: answer.split('\n')[0], body: answer.split('\n')[1] ?? '' });

const tcp: Exchange = async ({ host, port, line = 'PING' }, id, signal) => {
  const socket = connect({ host, port, signal });
  socket.write(`${id} ${line}\n`);
  return unframe(await text(socket));
};

const udp: Exchange = async ({ host, port, line = 'PING' }, id, signal) => {
  const socket = createSocket('udp4');
  try {
    // Only a connected socket hears of a refusal.
    socket.connect(port, host);
    await once(socket, 'connect', { signal });
    socket.send(`${id} ${line}\n`);
    return unframe(String((await once(socket, 'message', { signal }))[0]));
  } finally {
    socket.close();
  }
};

const dns: Exchange = async ({ host, timeoutMs = 3000 }) => ({
  body: (await new Resolver({ timeout: timeoutMs, tries: 1 }).resolve4(host)).join(' '),
});

function signer(signed: string | undefined, id: string): Reply['by'] {
  try {
    const { id: echoed, app, pod, address } = JSON.parse(signed ?? '');
    return echoed === id ? { app, pod, address } : undefined;
  } catch {
    return undefined;
  }
}
