import { outcomeOf, type Reply, succeeded } from './request.ts';

/** Which answers count. With no field set, any success does. */
export interface Expected {
  /** Only for the sample program: the APP_NAME that must sign the answer. */
  app?: string;
  /** A pattern that the answer must match. Choose one that another program could not match. */
  body?: RegExp;
  /** The HTTP statuses that count as a success. The default is any below 300. */
  status?: number[];
}

/**
 * One way in which a check can fail. For a request it is its `outcomeOf`, `another app` or `wrong answer`. Checks also
 * give `no endpoints`, `not found`, `lost data` and `unfinished`, and one of your own may give any other.
 */
export type FailureCode = string;

/** What is wrong with one reply, if anything. */
export function failureOf(reply: Reply, { app, body, status }: Expected): FailureCode | undefined {
  if (!(status && reply.status ? status.includes(reply.status) : succeeded(reply))) return outcomeOf(reply);
  if (app && reply.by?.app !== app) return 'another app';
  return body && (reply.body ?? '').search(body) < 0 ? 'wrong answer' : undefined;
}
