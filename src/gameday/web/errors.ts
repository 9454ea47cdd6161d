// Says whose mistake an error is, as an HTTP status and a sentence.
import { ZodError } from 'zod';
import { exit, messageOf, Problem, Refusal } from '../../util/problem.ts';
import { BadRequest } from '../bad-request.ts';

/** No cluster causes one of these, so it is a mistake in faultdrill or in a file that it has stored. */
const ownErrors = [SyntaxError, TypeError, RangeError, ReferenceError, ZodError];

export function explain(error: Error, isForTeam: boolean): [400 | 409 | 500 | 502, string] {
  if (error instanceof BadRequest) return [400, error.message];
  if (error instanceof Refusal) return [409, `${error.message} ${error.next}`.trim()];
  // A team does not get the error's message, because it may name the fault or a path on this machine.
  if (ownErrors.some((kind) => error instanceof kind) || (error instanceof Problem && error.status === exit.usage)) {
    const detail = isForTeam
      ? 'Tell your facilitator.'
      : `${error.message} ${error instanceof Problem ? error.next : ''}`;
    return [500, `The game day's server failed, and your request was not the cause. ${detail}`.trim()];
  }
  return [
    502,
    isForTeam ? 'Your cluster did not answer. Try again, or ask your facilitator for a reset.' : messageOf(error),
  ];
}
