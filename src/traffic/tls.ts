import { isIP, type Socket } from 'node:net';
import type { SecureContext } from 'node:tls';
import type { Request } from './request.ts';

/** Making one takes as long as a whole request. */
const contexts = new Map<string, SecureContext>();

export const hostHeaderOf = ({ headers = {} }: Request): string | undefined =>
  Object.entries(headers).find(([name]) => name.toLowerCase() === 'host')?.[1];

/** Returns a function that starts the request's TLS session. Loading TLS takes time that most pods need not spend. */
export async function loadTls(request: Request, alpn: string[] = []): Promise<(socket: Socket) => Socket> {
  const { connect, createSecureContext } = await import('node:tls');
  const trust = typeof request.tls === 'object' ? request.tls : undefined;
  const name = trust?.serverName ?? (hostHeaderOf(request) ?? request.host).replace(/^([^:]*):\d+$/, '$1');
  const options = { ca: trust?.ca ?? [], ...request.clientCertificate };
  const key = JSON.stringify(options);
  const secureContext = contexts.get(key) ?? createSecureContext(options);
  contexts.set(key, secureContext);
  return (socket) =>
    connect({
      socket,
      secureContext,
      host: name,
      servername: isIP(name) ? undefined : name,
      ALPNProtocols: alpn.length > 0 ? alpn : undefined,
      rejectUnauthorized: Boolean(trust),
    });
}
