import { type Endpoint, type Request, readyEndpoints, type Scene, type Service } from '../src/kit/index.ts';
import type { Expected } from './replies.ts';

/** A port of a Service, and what should answer there. */
export interface Route extends Expected {
  service: string;
  port: number;
  protocol?: 'http' | 'tcp' | 'udp';
  path?: string;
}

export interface Found {
  service: Service;
  endpoints: Endpoint[];
  /** A request for the route, sent to the given place. */
  to(host: string, port: number): Request;
}

/** The route as it is now, or what is missing from it. */
export async function findRoute(scene: Scene, route: Route): Promise<Found | string> {
  const service = await scene.kube.get('Service', route.service);
  if (!service) return `There is no Service ${route.service}.`;
  const { protocol = 'http', path } = route;
  const numbered = service.spec.ports?.filter(({ port }) => port === route.port) ?? [];
  const port = numbered.find((each) => (each.protocol === 'UDP') === (protocol === 'udp')) ?? numbered[0];
  if (!port) return `Service ${route.service} no longer offers port ${route.port}.`;
  const endpoints = await readyEndpoints(scene, route.service, port);
  return { service, endpoints, to: (host, port) => ({ protocol, host, port, path }) };
}
