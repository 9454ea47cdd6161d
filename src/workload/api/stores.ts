import { setTimeout as pause } from 'node:timers/promises';
import { Redis } from 'ioredis';
import pg from 'pg';
import { scaled } from '../../util/deadline.ts';
import { log } from '../log.ts';

const { REDIS_URL = 'redis://localhost:6379', POOL_SIZE } = process.env;

/** The API must give up before nginx does, after 10 s, or a fault would show as another error. */
const timeoutMs = Math.min(scaled(2000), 9000);

/** pg reads PGHOST, PGUSER and the like by itself. */
const settings = { connectionTimeoutMillis: timeoutMs, query_timeout: timeoutMs, application_name: 'api' };
const logError = (error: Error) => log(`error: postgres: ${error.message}`);

/**
 * With POOL_SIZE, that many connections are kept open. Otherwise they are short-lived, so that one from before a change
 * cannot hide what the change has broken.
 */
export const database = new pg.Pool({
  ...settings,
  ...(POOL_SIZE
    ? { max: Number(POOL_SIZE), idleTimeoutMillis: 0 }
    : { max: 3, idleTimeoutMillis: 500, maxLifetimeSeconds: 2 }),
}).on('error', logError);

/** Opens one more connection. The pool gives out its idle ones first, so all of those are taken for a moment. */
async function growPool(): Promise<boolean> {
  const taken = Array.from({ length: database.idleCount + 1 }, async () => (await database.connect()).release());
  return (await Promise.allSettled(taken)).every(({ status }) => status === 'fulfilled');
}

export async function keepPoolFull(): Promise<void> {
  while (POOL_SIZE) {
    const hasGrown = database.totalCount < Number(POOL_SIZE) && (await growPool());
    if (!hasGrown) await pause(300);
  }
}

/** A write has a connection of its own. */
export async function write(sql: string, values: unknown[]): Promise<object[]> {
  const client = new pg.Client(settings).on('error', logError);
  await client.connect();
  return (await client.query(sql, values).finally(() => client.end())).rows;
}

/** Counts a view in Redis, on a new connection. */
export async function countView(): Promise<number> {
  const options = {
    lazyConnect: true,
    connectTimeout: timeoutMs,
    commandTimeout: timeoutMs,
    retryStrategy: () => null,
  };
  const redis = new Redis(REDIS_URL, { ...options, enableReadyCheck: false, disableClientInfo: true });
  // `connect` only says that the connection is closed. The reason comes as an event.
  let reason: Error | undefined;
  redis.on('error', (error) => (reason = error));
  try {
    await redis.connect();
    return await redis.incr('views');
  } catch (error) {
    throw reason ?? error;
  } finally {
    redis.disconnect();
  }
}
