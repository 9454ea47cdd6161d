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
  | 'ingress-backend';

export const hopNames = ['dns', 'service', 'endpoints', 'pods', 'node-port', 'ingress'] as const;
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
  status: Status;
  cause: Cause | null;
  /** The hop that has the cause. */
  at?: HopName;
  message: string;
  fix?: string;
}

export interface ServiceReport extends Omit<Diagnosis, 'at'> {
  namespace: string;
  name: string;
  hops: Hop[];
}

export interface CheckReport {
  status: Status;
  services: ServiceReport[];
}

export function worstOf<T extends { status: Status }>(results: T[]): T | undefined {
  return (
    results.find(({ status }) => status === 'fail') ?? results.find(({ status }) => status === 'unknown') ?? results[0]
  );
}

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
