// A reverse proxy to a team's API server, for the players' own tools. It adds the team's credentials, so that a
// downloaded kubeconfig does not have to contain them.
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import { urlToHttpOptions } from 'node:url';
import { createProxyServer, type ProxyServer, type ProxyTargetDetailed } from 'httpxy';
import { playerKubeconfig } from '../../cluster/record.ts';
import { readOwnKubeconfig } from '../../kube/access.ts';
import type { Team } from '../team/team.ts';
import { tokenUserPrefix } from './authenticate.ts';

/** Forwards a request to `path` on the team's API server. It throws if the team has no kubeconfig yet. */
export function forward(team: Team, request: IncomingMessage, path: string, response: ServerResponse): void {
  const proxy = proxyFor(team);
  proxy.on('proxyRes', ({ headers }) => {
    // The API server can proxy a pod's web page. That page must not run scripts with this server's origin.
    headers['content-security-policy'] = 'sandbox';
  });
  // Send the headers without waiting for the body, because a watch may have no event for minutes.
  response.once('pipe', () => response.flushHeaders());
  proxy.web(rewrite(request, path), response).catch(() => {
    if (response.headersSent) response.destroy();
    else
      response
        .writeHead(502, { 'content-type': 'text/plain; charset=utf-8' })
        .end("Your cluster's API server does not answer.");
  });
}

/** Forwards the WebSocket or SPDY upgrade of exec, attach or port-forward. It throws if the team has no kubeconfig yet. */
export function forwardUpgrade(team: Team, request: IncomingMessage, path: string, socket: Socket, head: Buffer): void {
  const proxy = proxyFor(team);
  // httpxy's first step rejects every upgrade except a WebSocket GET, and no option turns it off. SPDY is a POST.
  proxy._getPasses('ws').shift();
  // httpxy passes on the end of a stream, but it neither notices a destroyed socket nor closes a half-open one.
  proxy.on('proxyReqWs', (upstream) => socket.once('close', () => upstream.destroy()));
  proxy.on('open', (upstream) => socket.once('close', () => upstream.destroy()));
  socket.once('finish', () => socket.destroy());
  proxy.ws(rewrite(request, path), socket, {}, head).catch(() => socket.destroy());
}

/** Each request gets its own proxy, because a reset can give the team another server and other credentials. */
function proxyFor({ drillOptions }: Team): ProxyServer {
  const { server, options } = readOwnKubeconfig(playerKubeconfig(drillOptions.directory));
  const { headers, rejectUnauthorized, ...ssl } = options;
  return createProxyServer({
    // Given a URL, httpxy would look up an IPv6 address with its brackets.
    target: urlToHttpOptions(new URL(server)) as ProxyTargetDetailed,
    headers: headers as Record<string, string>,
    ssl,
    secure: rejectUnauthorized,
    // httpxy's own agent allows 256 connections to a server. On a shared cluster, the teams' watches could use them all.
    agent: (server.startsWith('http:') ? http : https).globalAgent,
  });
}

function rewrite(request: IncomingMessage, path: string): IncomingMessage {
  // httpxy appends this to the server's path and never parses it as a URL, so it cannot lead to another host.
  request.url = path;
  delete request.headers.host;
  delete request.headers.authorization;
  if (String(request.headers['impersonate-user']).startsWith(tokenUserPrefix))
    delete request.headers['impersonate-user'];
  return request;
}
