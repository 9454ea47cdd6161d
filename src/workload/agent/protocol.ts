// The input that `check` gives to the agent, and the results that the agent prints.
import type { Reply } from '../traffic.ts';

/** `connect` opens a TCP connection and sends nothing. `lookup` resolves the host as an app would. */
export type ProbeType = 'http' | 'https' | 'connect' | 'udp' | 'lookup';

export interface ProbeRequest {
  type: ProbeType;
  host: string;
  port: number;
  path?: string;
  hostHeader?: string;
  expectStatus?: number[];
  delayMs?: number;
}

export interface ProbeResult extends Pick<Reply, 'outcome' | 'status'> {
  ok: boolean;
}

/** The requests for one port of a Service. */
export interface ProbePlan {
  always: ProbeRequest[];
  /** Sent only if a request in `always` fails, so that a healthy Service gets no traffic on its other ports. */
  onFailure: ProbeRequest[];
}

/** The results are in the same order as the plan's requests. */
export type PlanResults = Record<keyof ProbePlan, ProbeResult[]>;

/** The sockets of a pod, read from an ephemeral container. */
export interface Sockets {
  /** /proc/net/tcp, tcp6, udp and udp6, without established connections. */
  tables: Record<string, string>;
  /** Whether the port accepts a connection on 127.0.0.1. */
  overIpv4: boolean;
}

/** The prefix of the log line that holds the agent's result. */
export const resultPrefix = 'faultdrill-result ';
