import type { Field } from '../model/field.ts';
import { type Manifest, titleOf } from '../model/manifest.ts';
import type { Reference } from './reference.ts';

/** The reason why no listener of a Gateway takes the route. */
export function refusedByGateway({ from, parts }: Reference, gateway: Manifest): string | undefined {
  const section = parts.find(({ name }) => name === 'listener')?.value;
  const listeners = gateway.root.all('spec.listeners.*').filter((each) => !section || each.at('name').text === section);
  if (gateway.kind !== 'Gateway' || listeners.length === 0) return undefined;

  const isForeign = from.namespace && gateway.namespace && from.namespace !== gateway.namespace;
  const open = listeners.filter(
    (each) => !isForeign || (each.at('allowedRoutes', 'namespaces', 'from').text ?? 'Same') !== 'Same',
  );
  if (open.length === 0)
    return `${titleOf(gateway)} takes only routes of its own namespace, ${gateway.namespace}. Set allowedRoutes.namespaces on its listener.`;

  const hosts = from.root.all('spec.hostnames.*').map(({ text = '' }) => text);
  const hostOf = (listener: Field) => listener.at('hostname').text ?? '*';
  if (hosts.length === 0 || open.some((each) => hosts.some((host) => overlap(host, hostOf(each))))) return undefined;
  return `${titleOf(gateway)} listens for ${open.map(hostOf).join(', ')}, and the route is for ${hosts.join(', ')}. Give them a host name in common.`;
}

const covers = (pattern: string, host: string): boolean =>
  pattern.startsWith('*') ? host.endsWith(pattern.slice(1)) : pattern === host;
const overlap = (a: string, b: string): boolean => covers(a, b) || covers(b, a);
