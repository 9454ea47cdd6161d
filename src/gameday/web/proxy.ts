// The way to a team's API server for its own tools. It adds the team's credentials, which never leave this machine.

import type { ClientRequest, IncomingMessage, ServerResponse } from 'node:http';
import { type Duplex, pipeline } from 'node:stream';
import { playerKubeconfig } from '../../cluster/record.ts';
import { readOwnKubeconfig } from '../../kube/access.ts';
import { requestTo } from '../../kube/api.ts';
import type { Team } from '../team/team.ts';

function onward({ drillOptions }: Team, { method, headers }: IncomingMessage, path: string): ClientRequest {
  const { server, options } = readOwnKubeconfig(playerKubeconfig(drillOptions.directory));
  const { host: _host, authorization: _theirs, ...kept } = headers;
  // The path is never parsed as an address, so it cannot lead to another host.
  const within = new URL(server).pathname.replace(/\/$/, '') + path;
  return requestTo(server)(server, { ...options, method, path: within, headers: { ...kept, ...options.headers } });
}

export function forward(team: Team, request: IncomingMessage, path: string, response: ServerResponse): void {
  const sent = onward(team, request, path);
  sent.on('response', (answer) => {
    // A pod's own page can come this way, and must not run as one of ours.
    response
      .writeHead(answer.statusCode ?? 502, { ...answer.headers, 'content-security-policy': 'sandbox' })
      .flushHeaders();
    pipeline(answer, response, () => {});
  });
  sent.on('error', () =>
    response.headersSent
      ? response.destroy()
      : response.writeHead(502).end("Your cluster's API server does not answer."),
  );
  response.on('close', () => sent.destroy());
  request.pipe(sent);
}

/** For exec, attach and port-forward. */
export function forwardUpgrade(team: Team, request: IncomingMessage, path: string, socket: Duplex): void {
  const sent = onward(team, request, path);
  const headOf = ({ statusCode, statusMessage, headersDistinct }: IncomingMessage) => {
    const fields = Object.entries(headersDistinct).filter(([name]) => name !== 'transfer-encoding');
    return `HTTP/1.1 ${statusCode} ${statusMessage}\r\n${fields.flatMap(([name, values = []]) => values.map((value) => `${name}: ${value}\r\n`)).join('')}\r\n`;
  };
  sent.on('upgrade', (answer, upstream, head) => {
    socket.write(headOf(answer));
    socket.write(head);
    pipeline(socket, upstream, socket, () => upstream.destroy());
  });
  sent.on('response', (answer) => {
    socket.write(headOf(answer));
    pipeline(answer, socket, () => socket.destroy());
  });
  sent.on('error', () => socket.destroy());
  socket.on('close', () => sent.destroy());
  sent.end();
}
