import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { getRequestListener } from '@hono/node-server';
import { WebSocketServer } from 'ws';
import { messageOf, Problem } from '../../util/problem.ts';
import type { GameDay } from '../event/game-day.ts';
import { baseOf, type Exposure } from './address.ts';
import { doorTo, type Pass } from './authenticate.ts';
import { forward, forwardUpgrade } from './proxy.ts';
import { routesOf } from './routes.ts';
import { attachShell } from './terminal-socket.ts';

const limits = { connectionsPerTeam: 200, keyBytes: 65_536 };

const headers = new Map(
  Object.entries({
    // xterm.js writes style elements.
    'content-security-policy':
      "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    // The address holds the token. With no-referrer, a browser would also blank the Origin of our own requests.
    'referrer-policy': 'same-origin',
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
  }),
);

/** Starts serving, and returns the address that links are made from. */
export async function serve(
  event: GameDay,
  exposure: Exposure,
): Promise<{ base: string; port: number; server: Server }> {
  const { tls, publicUrl, host } = exposure;
  const server: Server = tls ? createSecureServer(tls) : createServer();
  // Longer than kubectl and proxies keep an idle connection, so that none is dropped just as they reuse it.
  server.keepAliveTimeout = 125_000;
  const port = () => (server.address() as AddressInfo).port;
  const door = doorTo(event, tls ? 'https' : 'http', publicUrl);
  const sockets = new WebSocketServer({ noServer: true, maxPayload: limits.keyBytes });
  /** What reaches a team's cluster or terminal, by token. */
  const connections = new Map<string, Set<Duplex | ServerResponse>>();
  const app = routesOf(event, {
    base: () => baseOf(exposure, port()),
    certificate: tls?.cert,
    revoke: (token) => connections.get(token)?.forEach((each) => void each.destroy()),
  });

  /** Why the team may not connect to its cluster now, if it may not. */
  const admit = ({ token, team }: Pass, connection: Duplex | ServerResponse): string | undefined => {
    const open = connections.get(token) ?? new Set();
    if (!event.isOpen) return 'The round is not running.';
    if (open.size >= limits.connectionsPerTeam) return 'Your team has too many connections open.';
    if (!team) return 'Only a team has a cluster.';
    connections.set(token, open.add(connection));
    connection.on('close', () => open.delete(connection));
    return undefined;
  };
  const kubePath = ({ rest }: Pass) => /^\/kube(\/.*)$/.exec(rest)?.[1];

  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    const refuse = (status: number, message: string) =>
      void response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(message);
    response.setHeaders(headers);
    const pass = door(request);
    if ('status' in pass) return refuse(pass.status, pass.message);
    const path = kubePath(pass);
    if (!path || !pass.team) {
      // The router resolves dot segments, which could turn one role's path into another's.
      const isAsChecked = (url: string) =>
        new URL(url).pathname.split('/').slice(1, 3).join() === `${pass.role},${pass.token}`;
      return void getRequestListener((asked) =>
        isAsChecked(asked.url) ? app.fetch(asked, pass) : new Response(null, { status: 401 }),
      )(request, response);
    }
    const closed = admit(pass, response);
    if (closed) return refuse(403, closed);
    try {
      forward(pass.team, request, path, response);
    } catch {
      refuse(503, 'Your drill is being set up.');
    }
  });

  server.on('upgrade', (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    const refuse = (status: number) => void socket.end(`HTTP/1.1 ${status} Refused\r\nconnection: close\r\n\r\n`);
    socket.on('error', () => socket.destroy());
    const pass = door(request);
    if ('status' in pass) return refuse(pass.status);
    const { team, rest } = pass;
    const [path, [route, query]] = [kubePath(pass), rest.split('?')];
    if (!team || !(path || route === '/terminal') || admit(pass, socket)) return refuse(403);
    try {
      if (path) forwardUpgrade(team, request, path, socket);
      else
        sockets.handleUpgrade(
          request,
          socket,
          head,
          (opened) => void attachShell(event, team, opened, new URLSearchParams(query)),
        );
    } catch {
      refuse(503);
    }
  });

  await once(server.listen(exposure.port, host), 'listening').catch((error) => {
    throw new Problem(
      `Cannot listen on ${host}:${exposure.port}: ${messageOf(error)}`,
      'Free that port, or give another with --listen. Links change with it.',
    );
  });
  return { base: baseOf(exposure, port()), port: port(), server };
}
