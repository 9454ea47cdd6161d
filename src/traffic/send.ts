import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { Failure } from './protocol.ts';
import { protocols } from './protocols.ts';
import type { Reply, Request } from './request.ts';
import { signerOf } from './signature.ts';
import { loadTls } from './tls.ts';

/** Sends one request on a new connection. A failure is returned, never thrown. */
export async function send(request: Request): Promise<Reply> {
  const { host, port, timeoutMs = 3000, connectMs } = request;
  const [id, deadline] = [randomUUID(), new AbortController()];
  const { signal } = deadline;
  const abortAfter = (ms: number) => setTimeout(() => deadline.abort(), ms);
  let timer = abortAfter(connectMs ?? timeoutMs);
  let socket: Socket | undefined;
  let isConnected = false;
  try {
    const { alpn, speak } = protocols[request.protocol];
    const open = async () => {
      const startTls = alpn || request.tls ? await loadTls(request, alpn) : undefined;
      socket = connect({ host, port }).on('error', () => {});
      await once(socket, 'connect', { signal });
      isConnected = true;
      if (connectMs) {
        clearTimeout(timer);
        timer = abortAfter(timeoutMs);
      }
      if (!startTls) return socket;
      socket = startTls(socket).on('error', () => {});
      await once(socket, 'secureConnect', { signal });
      return socket;
    };
    const { signed, ...answer } = await speak(request, { id, signal, open });
    return { outcome: 'answered', ...answer, by: signerOf(signed, id) };
  } catch (error) {
    if (!signal.aborted) return error instanceof Failure ? error.reply : replyTo(error as NodeJS.ErrnoException);
    return { outcome: 'timed out', reason: isConnected ? 'no answer' : undefined, body: 'The operation was aborted' };
  } finally {
    clearTimeout(timer);
    socket?.destroy();
  }
}

/** By the code of Node's error. */
const endings: [RegExp, Reply['outcome'], Reply['reason']?][] = [
  [/^ECONNREFUSED$/, 'refused'],
  [/^ETIMED?OUT$/, 'timed out'],
  [/^E(HOST|NET)UNREACH$/, 'unreachable'],
  [/^E(CONNRESET|PIPE)$/, 'reset'],
  [/^E(NOTFOUND|AI_AGAIN|SERVFAIL|REFUSED|NODATA)$/, 'name not resolved'],
  [/CERT|^UNABLE_TO_VERIFY/, 'not trusted'],
  [/^(HPE_|EPROTO|ERR_SSL|ERR_HTTP2)/, 'reset', 'another protocol'],
];

function replyTo({ code = '', message: body }: NodeJS.ErrnoException): Reply {
  // The code is often only EPROTO, and then OpenSSL's message alone has the alert.
  if (/alert (certificate|bad certificate|unknown ca|handshake failure)/.test(body))
    return { outcome: 'not trusted', reason: 'wants a certificate', body };
  const [, outcome = 'not sent', reason] = endings.find(([pattern]) => pattern.test(code)) ?? [];
  return { outcome, reason, body };
}
