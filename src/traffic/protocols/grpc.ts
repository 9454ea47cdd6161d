import { addAbortSignal } from 'node:stream';
import { anotherProtocol, Failure, type Protocol } from '../protocol.ts';
import { h2c, requestHttp2 } from './http.ts';

/** The other codes, such as "unimplemented" and "unauthenticated", come from a server that works. */
const errors: Record<string, string> = { 2: 'UNKNOWN', 4: 'DEADLINE_EXCEEDED', 13: 'INTERNAL', 14: 'UNAVAILABLE' };

const fields = {
  ':method': 'POST',
  ':path': '/grpc.health.v1.Health/Check',
  'content-type': 'application/grpc',
  te: 'trailers',
};

export const grpc: Protocol = {
  title: 'gRPC',
  names: /(^|[-/])grpcs?(-|$)/,
  mayBe: h2c.mayBe,
  /** The request has one field, the service's name. The answer has one field, which is 1 for SERVING. */
  async speak(request, exchange) {
    const name = Buffer.from(request.grpcService ?? '').subarray(0, 127);
    const message = name.length > 0 ? [0x0a, name.length, ...name] : [];
    const frame = Buffer.from([0, 0, 0, 0, message.length, ...message]);
    const { stream, headers, status } = await requestHttp2(request, exchange, fields, frame);
    if (status >= 500) return { status };
    if (!headers['content-type']?.startsWith('application/grpc')) throw anotherProtocol();
    let code = headers['grpc-status'];
    stream.on('trailers', (trailers) => (code = trailers['grpc-status']));
    const answer = Buffer.concat(await addAbortSignal(exchange.signal, stream).toArray());
    const error = errors[String(code)] ?? (answer.length === 0 || answer[6] === 1 ? undefined : 'NOT_SERVING');
    if (error) throw new Failure('rejected', `gRPC ${error}`);
    return {};
  },
};

export const grpcs: Protocol = { title: 'gRPC over TLS', alpn: ['h2'], speak: grpc.speak };
