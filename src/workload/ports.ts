import { digest } from '../util/digest.ts';

/** `main.ts` says what each role does. */
export const roles = [
  'service',
  'appliance',
  'caller',
  'consumer',
  'proxy',
  'page',
  'probe',
  'store',
  'collector',
  'operator',
  'batch',
  'setup',
  'health',
] as const;
/** What the sample program does, such as `service` or `caller`. It is the program's first argument. */
export type Role = (typeof roles)[number];

/** A container's variables, by name. */
export type EnvVars = Record<string, string | undefined>;

/** The ports that the sample program listens on in a role. The program itself uses this too. */
export function portsOf(role: string, env: EnvVars): number[] {
  if (role === 'caller' || role === 'consumer' || role === 'probe') return [8080];
  if (role === 'appliance') return [8443];
  if (!['service', 'page', 'store', 'collector', 'proxy'].includes(role)) return [];
  if (env.PORT) return env.PORT.split(',').map(Number);
  // Without PORT, each build has its own port, which is below the ephemeral range and the NodePorts.
  return [10_000 + (Number.parseInt(digest(env.BUILD ?? ''), 16) % 19_000)];
}
