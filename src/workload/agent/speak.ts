// One exchange in each protocol, on a connection that is already open.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { connect as connectHttp2, type IncomingHttpHeaders, type OutgoingHttpHeaders } from 'node:http2';
import { isIP, type Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { connect as connectTls, createSecureContext, type SecureContext } from 'node:tls';
import { isTls, type ProbeRequest, type ProbeResult, secretsPath } from './protocol.ts';

export interface Answer {
  status?: number;
  body?: string;
  /** Set if the server says that it is not well. */
  complaint?: string;
}

export class Failure extends Error {
  readonly outcome: ProbeResult['outcome'];

  constructor(outcome: ProbeResult['outcome'], message: string = outcome) {
    super(message);
    this.outcome = outcome;
  }
}

export async function speak(plain: Socket, request: ProbeRequest): Promise<Answer> {
  const { type } = request;
  const socket = isTls(type) ? await startTls(plain, request) : plain;
  if (type === 'http' || type === 'https') return getHttp(socket, request);
  if (type === 'grpc' || type === 'grpcs') return checkGrpcHealth(socket, request);
  return type === 'h2c' ? getHttp2(socket, request) : staysOpen(socket, request);
}

/** A proxy with no backend, and a mesh's sidecar before a closed port, accept a connection and then close it. */
function staysOpen(socket: Socket, { expectBody }: ProbeRequest): Promise<Answer> {
  return new Promise((resolve, reject) => {
    if (!expectBody) setTimeout(() => resolve({}), 500);
    socket.on('data', (data) => resolve({ body: String(data) }));
    socket.on('error', reject).on('close', () => reject(new Failure('closed')));
  });
}

const contexts = new Map<string, SecureContext>();

function readSecret(name: string, key: string): string {
  try {
    return readFileSync(`${secretsPath}/${name}/${key}`, 'utf8');
  } catch {
    throw new Failure('not sent', `the probe has no ${key} from a Secret ${name} of its namespace`);
  }
}

function headersOf({ headers = {} }: ProbeRequest): Record<string, string> {
  const entries = Object.entries(headers).map(([name, value]) => {
    if (typeof value === 'string') return [name, value];
    const { prefix = '', secretKeyRef } = value;
    const text = `${prefix} ${readSecret(secretKeyRef.name, secretKeyRef.key).trim()}`.trim();
    if (/[^ -~]/.test(text))
      throw new Failure('not sent', `${secretKeyRef.key} of Secret ${secretKeyRef.name} is not one line of ASCII text`);
    return [name, text];
  });
  return Object.fromEntries(entries);
}

function contextFor(certificate = ''): SecureContext {
  const read = (key: string) => readSecret(certificate, key);
  const own = () => (certificate ? { cert: read('tls.crt'), key: read('tls.key') } : {});
  const context = contexts.get(certificate) ?? createSecureContext({ ca: [], ...own() });
  contexts.set(certificate, context);
  return context;
}

/** The request tests the path to a Service and not its identity, so a certificate from a private CA is accepted. */
async function startTls(socket: Socket, { type, hostHeader = '', certificate }: ProbeRequest): Promise<Socket> {
  const name = hostHeader.replace(/:\d+$/, '');
  const secure = connectTls({
    socket,
    servername: isIP(name) ? undefined : name || undefined,
    ALPNProtocols: type === 'tls' ? undefined : [type === 'grpcs' ? 'h2' : 'http/1.1'],
    secureContext: contextFor(certificate),
    rejectUnauthorized: false,
  }).on('error', () => {});
  await once(secure, 'secureConnect');
  return secure;
}

const userAgent = { 'user-agent': 'faultdrill-check' };

async function getHttp(socket: Socket, request: ProbeRequest): Promise<Answer> {
  const { host, port, path, hostHeader } = request;
  const all = { ...userAgent, ...(hostHeader && { host: hostHeader }), ...headersOf(request) };
  const sent = get({ host, port, path, headers: all, createConnection: () => socket }).on('error', () => {});
  const [response] = await once(sent, 'response');
  return {
    status: response.statusCode,
    body: await bodyFor(
      request,
      response.on('error', () => {}),
    ),
  };
}

/** A stream of events never ends, so the body is read only if something is expected of it, and only until that came. */
async function bodyFor({ expectBody }: ProbeRequest, stream: Readable): Promise<string> {
  let body = '';
  if (!expectBody) return body;
  for await (const chunk of stream.setEncoding('utf8')) {
    body += chunk;
    if (body.length > 65_536 || new RegExp(expectBody).test(body)) break;
  }
  return body;
}

async function requestHttp2(socket: Socket, request: ProbeRequest, fields: OutgoingHttpHeaders, body?: Buffer) {
  const authority = `${isTls(request.type) ? 'https' : 'http'}://${request.hostHeader || 'localhost'}`;
  const session = connectHttp2(authority, { createConnection: () => socket }).on('error', () => {});
  const stream = session.request({ ...userAgent, ...headersOf(request), ...fields }).on('error', () => {});
  stream.end(body);
  const closed = once(stream, 'close').then(() => Promise.reject(new Failure('closed')));
  const [headers] = (await Promise.race([once(stream, 'response'), closed])) as [IncomingHttpHeaders];
  return { stream, headers, status: Number(headers[':status']) };
}

async function getHttp2(socket: Socket, request: ProbeRequest): Promise<Answer> {
  const { stream, status } = await requestHttp2(socket, request, { ':path': request.path ?? '/' });
  return { status, body: await bodyFor(request, stream) };
}

/** The other codes, such as "unimplemented" and "unauthenticated", come from a server that works. */
const grpcErrors: Record<string, string> = { 2: 'UNKNOWN', 4: 'DEADLINE_EXCEEDED', 13: 'INTERNAL', 14: 'UNAVAILABLE' };

/** The request has one field, the service's name. The answer has one field, which is 1 for SERVING. */
async function checkGrpcHealth(socket: Socket, request: ProbeRequest): Promise<Answer> {
  const name = Buffer.from(request.grpcService ?? '').subarray(0, 127);
  const message = name.length > 0 ? [0x0a, name.length, ...name] : [];
  const fields = {
    ':method': 'POST',
    ':path': '/grpc.health.v1.Health/Check',
    'content-type': 'application/grpc',
    te: 'trailers',
  };
  const frame = Buffer.from([0, 0, 0, 0, message.length, ...message]);
  const { stream, headers, status } = await requestHttp2(socket, request, fields, frame);
  if (status >= 500) return { status };
  if (!headers['content-type']?.startsWith('application/grpc')) throw new Failure('another protocol');
  let code = headers['grpc-status'];
  stream.on('trailers', (trailers) => (code = trailers['grpc-status']));
  const answer = Buffer.concat(await stream.toArray());
  const error = grpcErrors[String(code)];
  const isServing = answer.length === 0 || answer[6] === 1;
  return { complaint: error ? `gRPC ${error}` : isServing ? undefined : 'gRPC NOT_SERVING' };
}
