import type { Context, Hono } from 'hono';
import type { z } from 'zod';
import { BadRequest, validBody } from '../bad-request.ts';
import type { Caller } from './authenticate.ts';

export type Routes = Hono<{ Bindings: Caller }>;
export type RouteContext = Context<{ Bindings: Caller }>;

export const bodyOf = async <T>(context: RouteContext, schema: z.ZodType<T>): Promise<T> =>
  validBody(schema, parseBody(await context.req.text()));

function parseBody(text: string): unknown {
  try {
    return JSON.parse(text || '{}');
  } catch {
    throw new BadRequest('The body is not JSON.');
  }
}

export const download = (context: RouteContext, name: string, type: string, text: string): Response =>
  context.body(text, 200, {
    'content-type': `${type}; charset=utf-8`,
    'content-disposition': `attachment; filename="${name}"`,
  });
