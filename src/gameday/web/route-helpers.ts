import type { Context, Hono } from 'hono';
import type { z } from 'zod';
import type { Caller } from './authenticate.ts';

export type Routes = Hono<{ Bindings: Caller }>;
export type RouteContext = Context<{ Bindings: Caller }>;

export const bodyOf = async <T>(context: RouteContext, schema: z.ZodType<T>): Promise<T> =>
  schema.parse(JSON.parse((await context.req.text()) || '{}'));

export const download = (context: RouteContext, name: string, type: string, text: string): Response =>
  context.body(text, 200, {
    'content-type': `${type}; charset=utf-8`,
    'content-disposition': `attachment; filename="${name}"`,
  });
