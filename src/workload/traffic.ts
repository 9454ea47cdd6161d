/** One request on a connection of its own. */
export interface Request {
  protocol: 'http' | 'tcp' | 'udp' | 'dns';
  /** For `dns`, the name to look up. */
  host: string;
  port: number;
  path?: string;
  headers?: Record<string, string>;
  /** For `tcp` and `udp`: the command to send. */
  line?: string;
  timeoutMs?: number;
}

export interface Reply {
  outcome: 'answered' | 'refused' | 'timed out' | 'unreachable' | 'reset' | 'name not resolved' | 'not sent';
  /** The HTTP status, where there is one. */
  status?: number;
  body?: string;
  /** Set only if faultdrill's workload answered this very request, which it shows by echoing a random id. */
  by?: { app: string; pod: string; address: string };
}

export const succeeded = (reply: Reply): boolean => reply.outcome === 'answered' && (reply.status ?? 200) < 300;

/** What a user would have seen, in a word or two. */
export const outcomeOf = (reply: Reply): string => (reply.status ? `HTTP ${reply.status}` : reply.outcome);

/** What the `caller` role reports after making a call on request. */
export interface CallReport {
  reply: Reply;
  successes: number;
  failures: number;
}
