import { createServer, type IncomingMessage } from 'node:http';
import type { Server, Socket } from 'node:net';
import { hostname } from 'node:os';
import { log } from './log.ts';
import { portsOf } from './ports.ts';
import { healthPath, isMissingPath } from './sample-program.ts';

export const env = process.env;
export const appName = env.APP_NAME ?? 'app';
export const ports = (role = process.argv[2] ?? ''): number[] => portsOf(role, env);

/** Names the app and pod that answer, and the request that they answer. */
export function signature(id: string, socket?: Socket): string {
  return JSON.stringify({ id, app: appName, pod: hostname(), address: socket?.localAddress?.replace('::ffff:', '') });
}

export function listen(make: () => Server): void {
  const host = env.BIND_ADDRESS ?? '::';
  for (const port of ports()) {
    make().listen({ port, host, ipv6Only: env.IPV6_ONLY === 'true' }, () => {
      const address = host.includes(':') ? `[${host}]` : host;
      log(env.PORT || !env.BUILD ? `${appName} is listening on ${address}:${port}` : `${appName} has started`);
    });
  }
}

export interface HttpResponse {
  status: number;
  body: string;
  type?: string;
}

export function serve(answer: (request: IncomingMessage) => HttpResponse | Promise<HttpResponse>): void {
  const route = async (request: IncomingMessage): Promise<HttpResponse> => {
    if (request.url === healthPath) return { status: 200, body: 'ok\n' };
    if (isMissingPath(request.url ?? '')) return { status: 404, body: 'not found\n' };
    return answer(request);
  };
  listen(() =>
    createServer(async (request, response) => {
      const { status, body, type } = await route(request).catch((error: Error): HttpResponse => {
        log(`error: ${error.message}`);
        return { status: 500, body: 'internal error\n' };
      });
      const servedBy = signature(String(request.headers['x-request-id'] ?? ''), request.socket);
      // Node drops an idle connection after five seconds, and a proxy that reuses it just then loses a request.
      const headers = { 'content-type': type ?? 'text/plain', 'x-served-by': servedBy, connection: 'close' };
      response.writeHead(status, headers).end(body);
    }),
  );
}
