import { outcomeOf, type Reply, succeeded } from '../src/api/index.ts';

/** Whose answer counts. Without `app`, any success does: that is for images other than faultdrill's workload. */
export interface Expected {
  app?: string;
  body?: RegExp;
}

/** What is wrong with one reply, if anything. */
export function faultIn(reply: Reply, { app, body }: Expected): string | undefined {
  if (!succeeded(reply)) return outcomeOf(reply);
  if (app && reply.by?.app !== app) return `answered by something other than ${app}`;
  return body && !body.test(reply.body ?? '') ? 'not the expected answer' : undefined;
}

/** A sentence on the replies that went wrong, if any did. */
export function complaintAbout(replies: Reply[], expected: Expected, noun = 'requests'): string | undefined {
  const faults = replies.flatMap((reply) => faultIn(reply, expected) ?? []);
  if (faults.length === 0) return undefined;
  return `${faults.length} of ${replies.length} ${noun} failed: ${[...new Set(faults)].sort().join(', ')}.`;
}

export const times = <T>(count: number, item: T): T[] => Array.from({ length: count }, () => item);
