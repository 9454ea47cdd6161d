import { fail, type Observation } from '../src/api/observation.ts';
import type { Ref } from '../src/kube/objects.ts';
import { type Expected, type FailureCode, failureOf } from '../src/traffic/expected.ts';
import type { Reply } from '../src/traffic/request.ts';

/** The failure of the replies that are wrong, if any are. `noun` says what they are, and `when` goes before that. */
export function judgeReplies(
  replies: Reply[],
  expected: Expected,
  noun = 'requests',
  when = '',
): Observation | undefined {
  const failures = replies.flatMap((reply) => failureOf(reply, expected) ?? []);
  if (failures.length === 0) return undefined;
  const codes = [...new Set(failures)].sort();
  const words = codes.map((code) => describeFailure(code, expected)).join(', ');
  return fail(`${when}${failures.length} of ${replies.length} ${noun} failed: ${words}.`, ...codes);
}

export function describeFailure(code: FailureCode, { app }: Expected): string {
  if (code === 'another app') return `answered by something other than ${app}`;
  return code === 'wrong answer' ? 'not the expected answer' : code;
}

export const noReadyEndpoints = fail('There are no ready endpoints.', 'no endpoints');
export const answeredWithoutEndpoints = fail(
  'Something answered, but the Service has no ready endpoint.',
  'another app',
);
export const noService = (name: string): Observation => fail(`There is no Service ${name}.`, 'not found');

export const theService = (name: string): Ref => ({ kind: 'Service', name });

export const times = <T>(count: number, item: T): T[] => Array.from({ length: count }, () => item);
