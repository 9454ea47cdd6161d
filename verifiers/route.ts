import type { DrillContext } from '../src/api/app.ts';
import { type Endpoint, readyEndpoints } from '../src/api/live.ts';
import { fail, type Observation } from '../src/api/observation.ts';
import { findService } from '../src/api/target.ts';
import type { Service } from '../src/kube/objects.ts';
import type { Expected } from '../src/traffic/expected.ts';
import type { ProtocolName, Request } from '../src/traffic/request.ts';
import { noService } from './replies.ts';

/** A port of a Service, and what must answer there. */
export interface Route extends Expected {
  /** The Service's name. */
  service: string;
  /** The Service's port. The default is the target's port on the target's Service, and otherwise the first. */
  port?: number;
  /** The default is `http`. */
  protocol?: ProtocolName;
  /** For HTTP. The default is `/`. */
  path?: string;
  /** For HTTP and gRPC. */
  headers?: Record<string, string>;
  /**
   * For `tcp` and `udp`: the text to send. The default is a line with PING. For `tcp` with no `body`, the default is to
   * send nothing, and a connection that stays open is a success.
   */
  send?: string;
}

export interface LiveRoute {
  service: Service;
  port: number;
  endpoints: Endpoint[];
  /** The route's request, addressed to this host and port. */
  to(host: string, port: number): Request;
}

/** Returns the route as it is now, or the failure that says which part is missing. */
export async function findRoute(context: DrillContext, route: Route): Promise<LiveRoute | Observation> {
  const service = await context.kube.get('Service', route.service);
  if (!service) return noService(route.service);
  const { protocol = 'http', path, headers, body: until } = route;
  const numbered = service.spec.ports?.filter(({ port }) => port === (route.port ?? port)) ?? [];
  const fitting = numbered.filter((each) => (each.protocol === 'UDP') === (protocol === 'udp'));
  const isTarget = route.service === findService(context.app.manifests, context.app.target)?.metadata.name;
  const port =
    fitting.find((each) => isTarget && each.port === context.app.target.servicePort) ?? fitting[0] ?? numbered[0];
  if (!port)
    return fail(
      `Service ${route.service} no longer offers ${route.port ? `port ${route.port}` : 'a port'}.`,
      'not found',
    );
  const endpoints = await readyEndpoints(context, route.service, port);
  const request = { protocol, path, headers, until, send: textToSend(route) };
  return { service, port: port.port, endpoints, to: (host, port) => ({ ...request, host, port }) };
}

/** Returns undefined for the sample program, which has a protocol of its own. */
function textToSend({ protocol = 'http', app, send, body }: Route): string | undefined {
  if (!['tcp', 'tls', 'udp'].includes(protocol) || app) return send;
  return send ?? (protocol !== 'udp' && !body ? '' : 'PING\r\n');
}
