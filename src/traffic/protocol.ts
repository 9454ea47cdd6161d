import type { Socket } from 'node:net';
import type { ProtocolName, Reply, Request } from './request.ts';

/** All that faultdrill knows of one protocol. */
export interface Protocol {
  /** As a person writes it. */
  title: string;
  /** Whether its requests have a path, and its answers a status. */
  isHttp?: boolean;
  /** Set if it runs over TLS. These are the names that the handshake offers. */
  alpn?: string[];
  /** A port that has such a name or `appProtocol` is said to speak it. */
  names?: RegExp;
  /** So is a port that has one of these numbers, unless its name says more. */
  ports?: number[];
  /** What such a port may really speak, in the order in which to try. */
  mayBe?: ProtocolName[];
  /** Makes one exchange. It throws a `Failure`, or an error of Node's. */
  speak(request: Request, exchange: Exchange): Promise<Answer>;
}

export interface Exchange {
  /** The request's random id. */
  id: string;
  /** The request's deadline. */
  signal: AbortSignal;
  /** Makes the TCP connection, and its TLS session if it has one. It is closed after the exchange. */
  open(): Promise<Socket>;
}

export interface Answer extends Pick<Reply, 'status' | 'body'> {
  /** What may be the sample program's signature. */
  signed?: string;
}

export class Failure extends Error {
  readonly reply: Reply;

  constructor(outcome: Reply['outcome'], body: string, reason?: Reply['reason']) {
    super(body);
    this.reply = { outcome, reason, body };
  }
}

/** A proxy with no backend, and a mesh's sidecar before a closed port, accept a connection and then close it. */
export const closed = (): Failure =>
  new Failure('reset', 'the server closed the connection without an answer', 'closed');

export const anotherProtocol = (): Failure =>
  new Failure('reset', 'the server answered in another protocol', 'another protocol');

/** For work that takes no signal. */
export const beforeDeadline = <T>(signal: AbortSignal, work: Promise<T>): Promise<T> =>
  Promise.race([work, new Promise<never>((_resolve, reject) => signal.addEventListener('abort', reject))]);
