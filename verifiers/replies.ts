import { outcomeOf, type Reply, succeeded } from '../src/workload/traffic.ts';

/** Which answers count. With no field set, any success does. */
export interface Expected {
  /** Only for the sample program: the APP_NAME that must sign the answer. */
  app?: string;
  /** A pattern that the answer must match. Choose one that another program could not match. */
  body?: RegExp;
  /** The HTTP statuses that count as a success. The default is any below 300. */
  status?: number[];
}

/** Describes what is wrong with one reply, if anything. */
export function problemWith(reply: Reply, { app, body, status }: Expected): string | undefined {
  if (!(status && reply.status ? status.includes(reply.status) : succeeded(reply))) return outcomeOf(reply);
  if (app && reply.by?.app !== app) return `answered by something other than ${app}`;
  return body && (reply.body ?? '').search(body) < 0 ? 'not the expected answer' : undefined;
}

/** Returns a sentence about the replies that are wrong, if any are. */
export function describeFailures(replies: Reply[], expected: Expected, noun = 'requests'): string | undefined {
  const problems = replies.flatMap((reply) => problemWith(reply, expected) ?? []);
  if (problems.length === 0) return undefined;
  return `${problems.length} of ${replies.length} ${noun} failed: ${[...new Set(problems)].sort().join(', ')}.`;
}

export const times = <T>(count: number, item: T): T[] => Array.from({ length: count }, () => item);
