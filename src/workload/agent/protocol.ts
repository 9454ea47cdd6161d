// What `check` asks of its short-lived pod, and what the pod prints.
import type { Reply } from '../traffic.ts';

/** `connect` opens a TCP connection and sends nothing. `lookup` resolves the host as an app would. */
export type Manner = 'http' | 'https' | 'connect' | 'udp' | 'lookup';

export interface Knock {
  manner: Manner;
  host: string;
  port: number;
  path?: string;
  /** The Host header. */
  authority?: string;
  expectStatus?: number[];
  afterMs?: number;
}

export interface Heard extends Pick<Reply, 'outcome' | 'status'> {
  ok: boolean;
}

export interface Errand {
  always: Knock[];
  /** Sent only if one of `always` fails, so that a healthy Service's other ports are left in peace. */
  onFailure: Knock[];
}

/** In the order of the errand. */
export type Outcomes = Record<keyof Errand, Heard[]>;

/** What a container beside the app sees. */
export interface Sockets {
  /** /proc/net/tcp, tcp6, udp and udp6, without established connections. */
  tables: Record<string, string>;
  /** Whether the port answers at 127.0.0.1. */
  overIpv4: boolean;
}

/** The line of the pod's log that holds its result begins with this. */
export const resultMark = 'faultdrill-result ';
