import type { Expected } from './expected.ts';
import type { ProtocolName, Request } from './request.ts';

/** The prefix, such as "Bearer", goes before the Secret's value. */
export type HeaderValue = string | { secretKeyRef: { name: string; key: string }; prefix?: string };

/** How to ask a port, and what to expect. It is what a user's file says, so it has no secret and is plain JSON. */
export interface Question {
  protocol: ProtocolName;
  path?: string;
  headers?: Record<string, HeaderValue>;
  /** The Host header, unless `headers` has one. */
  hostHeader?: string;
  grpcService?: string;
  send?: string;
  status?: number[];
  /** A regular expression for the first 64 KiB of the answer. */
  body?: string;
  /** The seconds for the connection, and again for the answer. */
  timeout?: number;
  /** The name of a TLS Secret. */
  clientCertificate?: string;
}

export type ReadSecret = (name: string, key: string) => Promise<string | undefined>;

export const expectedOf = ({ status, body }: Question): Expected => ({
  status,
  body: body ? new RegExp(body) : undefined,
});

/** It throws if the request cannot be made from what the Secrets have. */
export async function requestOf(question: Question, readSecret: ReadSecret): Promise<Omit<Request, 'host' | 'port'>> {
  const { protocol, path, hostHeader, grpcService, send = '', timeout, clientCertificate: certificate } = question;
  const read = async (name: string, key: string) => {
    const value = await readSecret(name, key);
    if (value === undefined) throw new Error(`there is no Secret ${name} with the key ${key}`);
    return value;
  };
  const textOf = async (value: HeaderValue) => {
    if (typeof value === 'string') return value;
    const { name, key } = value.secretKeyRef;
    const text = `${value.prefix ?? ''} ${(await read(name, key)).trim()}`.trim();
    if (/[^ -~]/.test(text)) throw new Error(`${key} of Secret ${name} is not one line of ASCII text`);
    return text;
  };
  const headers: Record<string, string> = hostHeader ? { host: hostHeader } : {};
  for (const [name, value] of Object.entries(question.headers ?? {})) headers[name.toLowerCase()] = await textOf(value);
  const until = expectedOf(question).body;
  return {
    ...{ protocol, path, headers, grpcService, send, until, headersOnly: !until },
    ...(timeout && { connectMs: timeout * 1000, timeoutMs: timeout * 1000 }),
    ...(certificate && {
      clientCertificate: { cert: await read(certificate, 'tls.crt'), key: await read(certificate, 'tls.key') },
    }),
  };
}
