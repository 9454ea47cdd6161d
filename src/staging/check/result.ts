export type Status = 'pass' | 'fail' | 'unknown';

export type Cause =
  | 'no-service'
  | 'dns'
  | 'no-endpoints'
  | 'not-ready'
  | 'port-mismatch'
  | 'protocol-mismatch'
  | 'not-listening'
  | 'hidden-port'
  | 'loopback-bind'
  | 'ipv6-only-bind'
  | 'network-path'
  | 'partial'
  | 'bad-response'
  | 'ingress-backend'
  | 'route';

export const hopNames = [
  'dns',
  'service',
  'endpoints',
  'pods',
  'node-port',
  'load-balancer',
  'ingress',
  'gateway',
] as const;
export type HopName = (typeof hopNames)[number];

export interface Hop {
  name: HopName;
  /** The Service's port, as "80/TCP". */
  port: string | null;
  status: Status | 'skipped';
  /** True for the hop that has the cause. Other hops may fail because of it. */
  broken: boolean;
  detail: string;
}

export interface Diagnosis {
  status: Status | 'skipped';
  cause: Cause | null;
  /** The hop that has the cause. */
  at?: HopName;
  message: string;
  fix?: string;
  /** Set if the port is wrong, and only the pod's sockets can show the right one. */
  isUnsure?: boolean;
  /** What is odd, but is no outage. */
  warnings?: string[];
}

export interface ServiceReport extends Omit<Diagnosis, 'at' | 'isUnsure'> {
  namespace: string;
  name: string;
  /** The routes and ports that got no request, each with its reason. */
  notTried: string[];
  /** How each port was asked. `port` is such as "80/TCP". */
  asked: { port: string; protocol: string; path?: string }[];
  hops: Hop[];
}

export interface CheckReport {
  status: Status;
  services: ServiceReport[];
  /** What was not tried for any Service. */
  notes?: string[];
}

export function worstOf<T extends Pick<Diagnosis, 'status'>>(results: T[]): T | undefined {
  return ['fail', 'unknown', 'pass', 'skipped'].flatMap(
    (wanted) => results.find(({ status }) => status === wanted) ?? [],
  )[0];
}

export const passing = (message: string): Diagnosis => ({ status: 'pass', cause: null, message });
export const skipped = (message: string): Diagnosis => ({ status: 'skipped', cause: null, message });

export const failing = (cause: Cause, at: HopName, message: string, fix: string): Diagnosis => ({
  status: 'fail',
  cause,
  at,
  message,
  fix,
});
export const inconclusive = (message: string, fix?: string): Diagnosis => ({
  status: 'unknown',
  cause: null,
  message,
  fix,
});
