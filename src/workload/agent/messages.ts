// The input that `check` gives to the agent, and the results that the agent prints.
import type { Question } from '../../traffic/question.ts';
import type { ProtocolName, Reply } from '../../traffic/request.ts';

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

/** A reply without its body, which would make the pod's log too long. */
export interface ProbeResult {
  /** The reply's reason, if it has one. So `timed out` means that no connection was made. */
  outcome: Reply['outcome'] | NonNullable<Reply['reason']>;
  status?: number;
  /** Set if the answer does not match the question's `body`. */
  isWrong?: boolean;
  /** Why the request was rejected, or not sent. */
  detail?: string;
  ok: boolean;
}

/** The requests for one port of a Service. */
export interface ProbePlan {
  question: Question;
  /** The first of these protocols that one of these addresses speaks replaces the question's. */
  detect?: { at: Address[]; candidates: ProtocolName[] };
  always: RequestInPlan[];
  /** Sent only if a request in `always` fails, so that a healthy Service gets no traffic on its other ports. */
  onFailure: RequestInPlan[];
}

/** The results are in the same order as the plan's requests. A request that was left out has null. */
export interface PlanResults {
  protocol: ProtocolName;
  always: (ProbeResult | null)[];
  onFailure: (ProbeResult | null)[];
}

/** Each Secret that a question names is mounted in this folder. */
export const secretsPath = '/secrets';
/** The agent's input is here, and not in its pod's spec, if it has a credential. */
export const inputFile = '/input/INPUT';
export const usualSeconds = { connect: 4, answer: 10, udp: 2, lookup: 7 };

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
