import { once } from 'node:events';
import { request as httpRequest, type IncomingHttpHeaders, type OutgoingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import { type Answer, closed, type Exchange, type Protocol } from '../protocol.ts';
import { readAnswer } from '../read-answer.ts';
import type { Request } from '../request.ts';
import { hostHeaderOf } from '../tls.ts';

async function speakHttp(request: Request, exchange: Exchange): Promise<Answer> {
  const { host, port, path, method, send } = request;
  const socket = await exchange.open();
  const headers = { ...request.headers, 'x-request-id': exchange.id };
  const defaultPort = 'encrypted' in socket ? 443 : 80;
  const sent = httpRequest({ host, port, defaultPort, path, method, headers, createConnection: () => socket });
  const [response] = await once(sent.on('error', () => {}).end(method && send), 'response', exchange);
  return answerOf(response.statusCode, response.headers, response, request, exchange);
}

async function answerOf(
  status: number,
  headers: IncomingHttpHeaders,
  stream: Readable,
  { until, headersOnly }: Request,
  { signal }: Exchange,
): Promise<Answer> {
  const answer = { status, signed: headers['x-served-by']?.toString() };
  stream.on('error', () => {});
  if (headersOnly) return answer;
  const { text } = await readAnswer(stream, { signal, until, mustEnd: 'content-length' in headers, isFramed: true });
  return { ...answer, body: text };
}

/** Sends one request over HTTP/2, and returns when the answer's headers are there. */
export async function requestHttp2(request: Request, exchange: Exchange, fields: OutgoingHttpHeaders, body?: Buffer) {
  const { connect } = await import('node:http2');
  const socket = await exchange.open();
  const authority = `${'encrypted' in socket ? 'https' : 'http'}://${hostHeaderOf(request) ?? 'localhost'}`;
  const others = Object.entries(request.headers ?? {}).filter(([name]) => name.toLowerCase() !== 'host');
  const session = connect(authority, { createConnection: () => socket }).on('error', () => {});
  const stream = session.request({ ...Object.fromEntries(others), 'x-request-id': exchange.id, ...fields });
  stream.on('error', () => {}).end(body);
  const lost = once(stream, 'close').then(() => Promise.reject(closed()));
  const [headers] = (await Promise.race([once(stream, 'response', exchange), lost])) as [IncomingHttpHeaders];
  return { stream, headers, status: Number(headers[':status']) };
}

export const http: Protocol = {
  title: 'HTTP',
  isHttp: true,
  names: /(^|[-/])(http|ws|grpc-web)(-|$)|^web$/,
  mayBe: ['http', 'https', 'grpc', 'h2c', 'grpcs'],
  speak: speakHttp,
};

export const https: Protocol = {
  ...http,
  title: 'HTTPS',
  alpn: ['http/1.1'],
  names: /(^|[-/])(https|wss|websecure)(-|$)/,
  mayBe: ['https', 'grpcs', 'http'],
};

export const h2c: Protocol = {
  title: 'HTTP/2 without TLS',
  isHttp: true,
  names: /(^|[-/])(h2c|http2)(-|$)/,
  mayBe: ['grpc', 'h2c', 'grpcs', 'https', 'http'],
  async speak(request, exchange) {
    const { status, headers, stream } = await requestHttp2(request, exchange, { ':path': request.path ?? '/' });
    return answerOf(status, headers, stream, request, exchange);
  },
};
