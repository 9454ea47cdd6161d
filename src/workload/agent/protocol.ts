// The input that `check` gives to the agent, and the results that the agent prints.
import type { Reply } from '../traffic.ts';

/**
 * `connect` opens a TCP connection and `tls` a TLS session, and both send nothing. `grpc` and `grpcs` call the standard
 * health service. `lookup` resolves the host as an app would.
 */
export type ProbeType = 'http' | 'https' | 'h2c' | 'grpc' | 'grpcs' | 'tls' | 'connect' | 'udp' | 'lookup';

export const isHttp = (type?: ProbeType): boolean => type === 'http' || type === 'https' || type === 'h2c';
export const isTls = (type?: ProbeType): boolean => type === 'https' || type === 'grpcs' || type === 'tls';

/** A Secret is one that is mounted under `secretsPath`. The prefix, such as "Bearer", goes before its value. */
export type HeaderValue = string | { secretKeyRef: { name: string; key: string }; prefix?: string };

/** How to ask a port, and what to expect. */
export interface Question {
  type: ProbeType;
  path?: string;
  hostHeader?: string;
  headers?: Record<string, HeaderValue>;
  grpcService?: string;
  expectStatus?: number[];
  /** A regular expression for the first 64 KiB of the answer. */
  expectBody?: string;
  /** The time for the connection, and again for the answer. */
  seconds?: number;
  /** The name of a Secret that is mounted under `secretsPath`. */
  certificate?: string;
}

export interface Address {
  host: string;
  port: number;
}

export type ProbeRequest = Question & Address;

/** A request of a plan has only the fields that differ from the plan's question. */
export interface RequestInPlan extends Address, Partial<Question> {
  delayMs?: number;
  /** It is not sent to a port that turns out to speak no HTTP. */
  onlyHttp?: boolean;
}

export interface ProbeResult {
  /** `timed out` means that no connection was made, and `no answer` that one was. */
  outcome: Reply['outcome'] | 'no answer' | 'closed' | 'another protocol' | 'wants a certificate';
  status?: number;
  /** What else was wrong with the answer, or why the request was not sent. */
  detail?: string;
  ok: boolean;
}

/** The requests for one port of a Service. */
export interface ProbePlan {
  question: Question;
  /** The first of these types that one of these addresses speaks replaces the question's type. */
  detect?: { at: Address[]; types: ProbeType[] };
  always: RequestInPlan[];
  /** Sent only if a request in `always` fails, so that a healthy Service gets no traffic on its other ports. */
  onFailure: RequestInPlan[];
}

/** The results are in the same order as the plan's requests. A request that was left out has null. */
export interface PlanResults {
  type: ProbeType;
  always: (ProbeResult | null)[];
  onFailure: (ProbeResult | null)[];
}

export const secretsPath = '/secrets';
/** The agent's input is here, and not in its pod's spec, if it has a credential. */
export const inputFile = '/input/INPUT';
export const usualSeconds = { connect: 4, answer: 10 };

/** What a shadow pod of `blindspot` does with the connections to its ports. */
export interface RelayInput {
  behaviour: 'forward' | 'loopback' | 'hang' | 'unavailable' | 'reset';
  host: string;
  ports: { listen: number; to: number }[];
  healthPort: number;
}

/** The relay prints this line for each connection. */
export const connectionLine = 'connection';

/** The sockets of a pod, read from an ephemeral container. */
export interface Sockets {
  /** /proc/net/tcp, tcp6, udp and udp6, without established connections. */
  tables: Record<string, string>;
  /** Whether the port accepts a connection on 127.0.0.1. */
  overIpv4: boolean;
}

/** The prefix of the log line that holds the agent's result. */
export const resultPrefix = 'faultdrill-result ';
