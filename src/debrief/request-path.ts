import { type Hop, hops } from '../api/hops.ts';

const hopNames: Record<Hop, string> = {
  client: 'Client',
  dns: 'DNS',
  ingress: 'Ingress',
  service: 'Service',
  endpoints: 'Endpoints',
  network: 'Network',
  pod: 'Pod',
  process: 'Process',
  storage: 'Storage',
};

/**
 * The hops of a request's path. Not every app has an ingress or storage, so those hops are included only if they are
 * broken.
 */
export function pathOf(broken: Hop[]): { hop: Hop; name: string; broken: boolean }[] {
  const drawn = hops.filter((hop) => broken.includes(hop) || (hop !== 'ingress' && hop !== 'storage'));
  return drawn.map((hop) => ({ hop, name: hopNames[hop], broken: broken.includes(hop) }));
}
