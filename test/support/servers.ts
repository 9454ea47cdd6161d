// Servers of many kinds. The quick tests run them on loopback, and the cluster tests put this text into a pod.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { scratch } from './cli.ts';

export const serversSource = `(require, pair) => {
  const [http, https, http2, net, tls] = ['http', 'https', 'http2', 'net', 'tls'].map((name) => require('node:' + name));
  const answering = (statusOf) => (request, response) => response.writeHead(statusOf(request)).end('hello');
  const grpc = (code, serving) => (stream) => {
    stream.on('error', () => {}).respond({ 'content-type': 'application/grpc' }, { waitForTrailers: true });
    stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': code }));
    stream.end(Buffer.from(serving ? [0, 0, 0, 0, 2, 8, serving] : []));
  };
  const tcp = (serve) => net.createServer((socket) => serve(socket.on('error', () => {})));
  const plain = (statusOf) => () => http.createServer(answering(statusOf));
  return {
    http: plain(() => 200),
    'root-500': plain(({ url }) => (url === '/healthz' ? 200 : 500)),
    'root-404': plain(({ url }) => (url === '/healthz' ? 200 : 404)),
    'http-503': plain(() => 503),
    'needs-key': plain(({ headers }) => (headers['x-key'] ? 200 : 500)),
    metrics: plain(({ url }) => (url === '/metrics' ? 200 : 404)),
    slow: () => http.createServer((request, response) => setTimeout(() => response.end(), 3000)),
    https: () => https.createServer(pair, answering(() => 200)),
    mtls: () => https.createServer({ ...pair, ca: pair.cert, requestCert: true }, answering(() => 200)),
    tls: () => tls.createServer(pair, (socket) => socket.on('error', () => {})),
    h2c: () => http2.createServer(answering(() => 200)),
    grpc: () => http2.createServer().on('stream', grpc(0, 1)),
    'grpc-bare': () => http2.createServer().on('stream', grpc(12)),
    'grpc-sick': () => http2.createServer().on('stream', grpc(0, 2)),
    grpcs: () => http2.createSecureServer(pair).on('stream', grpc(0, 1)),
    banner: () => tcp((socket) => socket.write('220 ready\\r\\n')),
    silent: () => tcp(() => {}),
    reset: () => tcp((socket) => socket.resetAndDestroy()),
    close: () => tcp((socket) => socket.end()),
  };
}`;

/** A certificate that has signed itself, and its key. */
export async function keyPair() {
  const cwd = scratch();
  const options = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -days 1';
  await execa('openssl', ['req', ...options.split(' '), '-keyout', 'key', '-out', 'cert'], { cwd });
  return Object.fromEntries(['key', 'cert'].map((name) => [name, readFileSync(join(cwd, name), 'utf8')]));
}
