// What a scenario's types are made of. Each type is derived from the schema that checks it, because a user's scenario
// is not compiled. Other code imports only the types, so that no command loads zod for a built-in scenario.
import { z } from 'zod';
import type { Need } from './params.ts';

export const idPattern = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

export const name = z.string().regex(idPattern, 'must be up to 63 lower-case letters, digits and inner hyphens');
export const text = z.string().min(1, 'must not be empty');
export const flag = z.boolean().optional();
export const needs = named<Need>(z.enum(['node', 'cluster'])).array();

export const pattern = z
  .instanceof(RegExp, { error: 'must be a regular expression' })
  .refine((value) => !value.global && !value.sticky, 'must not have the g or y flag');

export const callable = <Signature>(): z.ZodType<Signature> =>
  z.custom<Signature>((value) => typeof value === 'function', 'must be a function');

/** Gives a schema's values the type that has their name, so that the reference and an editor show that name. */
export function named<T>(schema: z.ZodType): z.ZodType<T> {
  return schema as z.ZodType<T>;
}
