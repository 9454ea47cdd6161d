import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { WebSocketServer } from 'ws';
import { messageOf, Problem } from '../../util/problem.ts';
import type { GameDay } from '../event/game-day.ts';
import type { Team } from '../team/team.ts';
import { baseUrlOf, certificatesFor, reachesBeyondLoopback, rootWarning, type ServerAddress } from './address.ts';
import { type Caller, createAuthenticator } from './authenticate.ts';
import { forward, forwardUpgrade } from './proxy.ts';
import { createRoutes } from './routes.ts';
import { attachShell } from './terminal-socket.ts';

const limits = { connectionsPerTeam: 200, terminalMessageBytes: 2 ** 20 };

/** The team whose terminals this one may watch now. */
function watchedBy(event: GameDay, { record }: Team): Team | undefined {
  const watched = !event.isOver && event.kind.watchedBy?.(record);
  return watched ? event.teamOf(watched) : undefined;
}

const securityHeaders = new Map(
  Object.entries({
    // xterm.js writes style elements.
    'content-security-policy':
      "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    // The URL contains the token, so other sites must not see it. `no-referrer` would also blank our own requests' Origin.
    'referrer-policy': 'same-origin',
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
  }),
);

/** Starts serving, and returns the URL that every link starts with. */
export async function serve(
  event: GameDay,
  address: ServerAddress,
): Promise<{ baseUrl: string; port: number; server: Server }> {
  const { tls, publicUrl, host } = address;
  const server: Server = tls ? createSecureServer(tls) : createServer();
  // Keep idle connections longer than kubectl and proxies do, so that a connection is never closed just as they reuse it.
  server.keepAliveTimeout = 125_000;
  const port = () => (server.address() as AddressInfo).port;
  const authenticate = createAuthenticator(event, tls ? 'https' : 'http', publicUrl);
  const sockets = new WebSocketServer({ noServer: true, maxPayload: limits.terminalMessageBytes });
  const app = createRoutes(event, {
    baseUrl: () => baseUrlOf(address, port()),
    certificates: certificatesFor(address),
    warning: !event.state.sharedCluster && reachesBeyondLoopback(address) ? rootWarning : undefined,
  });

  /** Adds a connection to its team's. If the team may not connect now, it returns the reason instead. */
  const register = (team: Team, connection: Socket | ServerResponse, isWatching = false): string | undefined => {
    if (!event.allowsClusterAccess) return 'The round is not running.';
    if (!team.hasAccess && !isWatching) return 'Your team has no cluster at the moment.';
    if (team.connections.size >= limits.connectionsPerTeam) return 'Your team has too many connections open.';
    team.connections.add(connection);
    connection.on('close', () => team.connections.delete(connection));
    return undefined;
  };
  const kubePath = ({ subpath }: Caller) => /^\/kube(\/.*)$/.exec(subpath)?.[1];

  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    const reject = (status: number, message: string) =>
      void response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(message);
    response.setHeaders(securityHeaders);
    const caller = authenticate(request);
    if ('status' in caller) return reject(caller.status, caller.message);
    const path = kubePath(caller);
    if (!path || !caller.team) {
      // The router resolves dot segments, which could turn one role's path into another's.
      const hasSameCaller = (url: string) =>
        new URL(url).pathname.split('/').slice(1, 3).join() === `${caller.role},${caller.token}`;
      return void getRequestListener((routed) =>
        hasSameCaller(routed.url) ? app.fetch(routed, caller) : new Response(null, { status: 401 }),
      )(request, response);
    }
    const reason = register(caller.team, response);
    if (reason) return reject(403, reason);
    try {
      forward(caller.team, request, path, response);
    } catch {
      reject(503, 'Your drill is being set up.');
    }
  });

  server.on('upgrade', (request: IncomingMessage, socket: Socket, head: Buffer) => {
    const reject = (status: number) => void socket.end(`HTTP/1.1 ${status} Refused\r\nconnection: close\r\n\r\n`);
    socket.on('error', () => socket.destroy());
    const caller = authenticate(request);
    if ('status' in caller) return reject(caller.status);
    const { team, subpath } = caller;
    const [path, [route, query]] = [kubePath(caller), subpath.split('?')];
    const isWatching = route === '/watch';
    if (!team || !(path || isWatching || route === '/terminal') || register(team, socket, isWatching))
      return reject(403);
    try {
      if (path) forwardUpgrade(team, request, path, socket, head);
      else
        sockets.handleUpgrade(
          request,
          socket,
          head,
          (opened) =>
            void attachShell(
              opened,
              new URLSearchParams(query),
              isWatching ? watchedBy(event, team) : team,
              isWatching,
            ),
        );
    } catch {
      reject(503);
    }
  });

  await once(server.listen(address.port, host), 'listening').catch((error) => {
    throw new Problem(
      `Cannot listen on ${host}:${address.port}: ${messageOf(error)}`,
      'Free that port, or give another with --listen. A different port changes the links.',
    );
  });
  return { baseUrl: baseUrlOf(address, port()), port: port(), server };
}
