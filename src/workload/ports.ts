import { digest } from '../util/digest.ts';

export type EnvVars = Record<string, string | undefined>;

/** The ports that the workload opens in a given role. The workload and the faults that reason about it both ask here. */
export function portsOf(role: string, env: EnvVars): number[] {
  if (role === 'caller' || role === 'consumer' || role === 'probe') return [8080];
  if (role === 'appliance') return [8443];
  if (!['service', 'page', 'store', 'collector', 'proxy'].includes(role)) return [];
  if (env.PORT) return env.PORT.split(',').map(Number);
  // With no port given, each build has one of its own, below the ephemeral range and the NodePorts.
  return [10_000 + (Number.parseInt(digest(env.BUILD ?? ''), 16) % 19_000)];
}
