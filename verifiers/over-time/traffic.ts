import { setTimeout as pause } from 'node:timers/promises';
import type { DrillContext } from '../../src/api/app.ts';
import type { Expected } from '../../src/traffic/expected.ts';
import type { Reply } from '../../src/traffic/request.ts';
import { toNodePort } from '../node-port.ts';

/** The requests that a check sends to the drill's NodePort while it disrupts the app. */
export interface Traffic extends Expected {
  /** The default is `/`. */
  path?: string;
}

const senders = 6;

/** Keeps several requests in flight for as long as `work` runs, which must end by itself. */
export async function withTraffic<T>(
  context: DrillContext,
  { path, body: until }: Traffic,
  work: () => Promise<T>,
): Promise<{ result: T; replies: Reply[] }> {
  const request = { ...(await toNodePort(context, path)), until };
  const replies: Reply[] = [];
  let isOver = false;
  const keepSending = async (index: number) => {
    await pause(index * 40);
    while (!isOver) {
      replies.push(...(await context.send([request])));
      await pause(100);
    }
  };
  const [result] = await Promise.all([
    work().finally(() => (isOver = true)),
    ...Array.from({ length: senders }, (_sender, index) => keepSending(index)),
  ]);
  return { result, replies };
}
