import type { z } from 'zod';

/** The request itself is wrong. Only the code that reads a request throws this. */
export class BadRequest extends Error {}

export function validBody<T>(schema: z.ZodType<T>, body: unknown): T {
  const { success, data, error } = schema.safeParse(body);
  if (success) return data;
  // Our own messages are whole sentences, and the library's need the name of their field.
  const sentences = error.issues.map(({ path, message }) =>
    message.endsWith('.') ? message : `${path.join('.') || 'The body'}: ${message}.`,
  );
  throw new BadRequest(sentences.join(' '));
}
