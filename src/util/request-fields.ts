// How a user's file describes a request and its answer.
import { z } from 'zod';
import { messageOf } from './problem.ts';
import { wholeNumber } from './user-file.ts';

export const pattern = z.string().check(({ value, issues }) => {
  try {
    new RegExp(value);
  } catch (error) {
    issues.push({
      code: 'custom',
      input: value,
      message: `${messageOf(error)}. Put a \\ before a character such as ( or [.`,
    });
  }
});

export const statuses = z.preprocess(
  (value) => (typeof value === 'string' ? value.split(',') : value),
  z.array(wholeNumber(100, 599)).min(1, 'must not be empty.'),
);

export const requestPath = z
  .string()
  .trim()
  .regex(/^\/[!-~]*$/, 'must begin with /, and have spaces and other letters percent-encoded.');

export const headerName = z.string().regex(/^[\w-]+$/);
export const headerText = z.string().regex(/^[ -~]*$/, 'must be one line of ASCII text.');
