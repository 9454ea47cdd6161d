import { type DrillContext, type Endpoint, type Request, readyEndpoints, type Service } from '../src/api/index.ts';
import type { Expected } from './replies.ts';

/** A port of a Service, and what should answer there. */
export interface Route extends Expected {
  service: string;
  /** Left out, whichever port the Service offers will do: a check of the caller then says whether it is the right one. */
  port?: number;
  protocol?: 'http' | 'tcp' | 'udp';
  path?: string;
}

export interface Found {
  service: Service;
  port: number;
  endpoints: Endpoint[];
  /** A request for the route, sent to the given place. */
  to(host: string, port: number): Request;
}

/** The route as it is now, or what is missing from it. */
export async function findRoute(context: DrillContext, route: Route): Promise<Found | string> {
  const service = await context.kube.get('Service', route.service);
  if (!service) return `There is no Service ${route.service}.`;
  const { protocol = 'http', path } = route;
  const numbered = service.spec.ports?.filter(({ port }) => port === (route.port ?? port)) ?? [];
  const port = numbered.find((each) => (each.protocol === 'UDP') === (protocol === 'udp')) ?? numbered[0];
  if (!port) return `Service ${route.service} no longer offers ${route.port ? `port ${route.port}` : 'a port'}.`;
  const endpoints = await readyEndpoints(context, route.service, port);
  return { service, port: port.port, endpoints, to: (host, port) => ({ protocol, host, port, path }) };
}
