// Servers on loopback. They are closed when the test file ends, so that concurrent tests can use them.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import getPort from 'get-port';
import { afterAll } from 'vitest';
import { workloadFile } from '../../src/cluster/images/images.ts';

export const host = '127.0.0.1';

const cleanUps = [];
afterAll(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

export async function listen(server) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, host), 'listening');
  cleanUps.push(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** These return the server's port. */
export const tcpServer = (onConnection) => listen(createServer(onConnection));
export const httpServer = (onRequest) => listen(createHttpServer(onRequest));

/** `answer` returns the reply to a datagram. Without it, the server is silent. */
export async function udpServer(answer) {
  const socket = createSocket('udp4', (message, from) => {
    if (answer) socket.send(answer(String(message)), from.port, from.address);
  });
  await once(socket.bind(0, host), 'listening');
  cleanUps.push(() => socket.close());
  return socket.address().port;
}

/** A port that a server of this test has just closed. */
export async function closedPort(protocol = 'tcp') {
  const server = protocol === 'udp' ? createSocket('udp4').bind(0, host) : createServer().listen(0, host);
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** An API server that records its requests. `answer` returns a status and a body, which is JSON unless it is text. */
export async function apiServer(answer = () => [200, {}]) {
  const requests = [];
  const port = await httpServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const payload = await text(incoming);
    const request = { line: `${method} ${url}`, method, url, headers, body: payload ? JSON.parse(payload) : undefined };
    requests.push(request);
    const [status, body] = await answer(request);
    const isText = typeof body === 'string';
    response.writeHead(status, { 'content-type': isText ? 'text/plain' : 'application/json' });
    response.end(isText ? body : JSON.stringify(body));
  });
  return { requests, access: accessTo(port) };
}

export const accessTo = (port) => ({
  server: `http://${host}:${port}`,
  credentials: async () => ({ headers: { authorization: 'Bearer test' } }),
  ifSilent: 'Start the server.',
});

/** Runs the built sample program in a role, and returns its port. */
export async function sampleProgram(role) {
  const port = await getPort({ host });
  const env = { PORT: String(port), BIND_ADDRESS: host, APP_NAME: 'shop' };
  const program = execa(process.execPath, [workloadFile, role], { env, reject: false });
  cleanUps.push(() => program.kill());
  await once(program.stdout, 'data');
  return port;
}
