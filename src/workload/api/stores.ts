import { Redis } from 'ioredis';
import pg from 'pg';
import { log } from '../log.ts';

const { REDIS_URL = 'redis://localhost:6379', POOL_SIZE = '3' } = process.env;

/**
 * pg reads PGHOST, PGUSER and the like. Connections are short-lived, so that one from before a change cannot hide what
 * the change has broken.
 */
export const database = new pg.Pool({
  max: Number(POOL_SIZE),
  connectionTimeoutMillis: 2000,
  query_timeout: 2000,
  idleTimeoutMillis: 500,
  maxLifetimeSeconds: 2,
  application_name: 'api',
}).on('error', (error) => log(`error: postgres: ${error.message}`));

/** Counts a view in Redis, on a new connection. */
export async function countView(): Promise<number> {
  const options = { lazyConnect: true, connectTimeout: 2000, commandTimeout: 2000, retryStrategy: () => null };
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
