/**
 * `tls` only makes a TLS session, and then works as `tcp` does. `grpc` and `grpcs` call the standard health service.
 * `dns` asks the pod's name server for a full name, and `lookup` resolves a name as an app would.
 */
export type ProtocolName =
  | 'https'
  | 'http'
  | 'grpc'
  | 'grpcs'
  | 'h2c'
  | 'postgres'
  | 'redis'
  | 'memcached'
  | 'tcp'
  | 'tls'
  | 'udp'
  | 'dns'
  | 'lookup';

/** One request on a new connection. */
export interface Request {
  /** What to speak. */
  protocol: ProtocolName;
  /** An address or a name. For `dns` and `lookup`, it is the name to look up. */
  host: string;
  /** It is ignored for `dns` and `lookup`. */
  port: number;
  /** For HTTP. The default is `/`. */
  path?: string;
  /** For HTTP and gRPC. */
  headers?: Record<string, string>;
  /** For `http` and `https`. The default is GET. */
  method?: string;
  /** For HTTP: do not read the answer's body, which may be a stream that never ends. */
  headersOnly?: boolean;
  /** For gRPC: the service whose health is asked for. The default is the whole server. */
  grpcService?: string;
  /** Use TLS, and accept only a certificate for this name that this authority has signed. `any` accepts every certificate, as `https` does by default. */
  tls?: { ca: string; serverName: string } | 'any';
  /** For TLS, as PEM. */
  clientCertificate?: { cert: string; key: string };
  /** For `postgres`. Without it, the server only has to say that it accepts connections. */
  login?: { user: string; password: string; database: string };
  /**
   * For `tcp` and `udp`: text to send exactly as it is. If it is empty and there is no `until`, a TCP connection that
   * stays open counts as an answer. For `http` it is the request's body. For `postgres` it is SQL, and the reply's body
   * has the rows of its last statement as JSON.
   */
  send?: string;
  /** Stops reading when the answer matches, for a server that keeps the connection open. */
  until?: RegExp;
  /** For `tcp` and `udp` without `send`: a command for the sample program. The default is PING. */
  line?: string;
  /** The default is 3000. */
  timeoutMs?: number;
  /** Gives a TCP connection a time of its own. `timeoutMs` then begins when that is made. */
  connectMs?: number;
}

/** A request as the probe gets it. JSON has no regular expressions. */
export type PostedRequest = Omit<Request, 'until'> & { until?: { source: string; flags: string } };

/** How a request ended. */
export interface Reply {
  /** Any HTTP status counts as `answered`. An error from another kind of server is `rejected`, and a bad certificate `not trusted`. */
  outcome:
    | 'answered'
    | 'refused'
    | 'timed out'
    | 'unreachable'
    | 'reset'
    | 'name not resolved'
    | 'rejected'
    | 'not trusted'
    | 'not sent';
  /** Says more about `timed out`, `reset` or `not trusted`. It is set only if the connection was made. */
  reason?: 'no answer' | 'closed' | 'another protocol' | 'wants a certificate';
  /** The HTTP status, where there is one. */
  status?: number;
  /** The first 64 KiB of the answer, or the error's message. */
  body?: string;
  /** Set only if the sample program answered this request. It proves that by repeating the request's random id. */
  by?: { app: string; pod: string; address: string };
}

/** Whether there was an answer, with an HTTP status below 300 if it has one. */
export const succeeded = (reply: Reply): boolean => reply.outcome === 'answered' && (reply.status ?? 200) < 300;

/** What a user would have seen, such as "HTTP 502" or "refused". */
export const outcomeOf = (reply: Reply): string => (reply.status ? `HTTP ${reply.status}` : reply.outcome);
