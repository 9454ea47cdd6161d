import { credentials } from './credentials.ts';
import { inCluster } from './in-cluster.ts';
import { appName, env, serve } from './listen.ts';
import { log } from './log.ts';

/** The ports of other services, with defaults that a variable may override. */
const peers = { STATSD_PORT: '8125', REDIS_PORT: '6379', SMTP_PORT: '25' };

const cache: Buffer[] = [];

/** An HTTP service. Paths under /api need the credentials it was given, if any. */
export function service(): void {
  for (const [name, usual] of Object.entries(peers)) {
    const value = env[name] ?? usual;
    if (!/^\d+$/.test(value)) throw new Error(`${name} must be a number (the default is ${usual}), not "${value}"`);
  }
  if (env.CACHE_MB) setTimeout(warmCache, 2500, Number(env.CACHE_MB));

  serve(async ({ url = '/', headers }) => {
    if (url.startsWith('/api')) {
      const wrong = Object.entries(credentials()).find(([name, value]) => headers[name] !== value);
      if (wrong) {
        log(`denied ${url}: ${wrong[0] === 'x-token' ? 'the token is not the current one' : 'wrong password'}`);
        return { status: 401, body: 'unauthorized\n' };
      }
    }
    if (env.SETTINGS_CONFIGMAP) await inCluster(`configmaps/${env.SETTINGS_CONFIGMAP}`);
    log('serving requests');
    return { status: 200, type: 'application/json', body: `${JSON.stringify({ service: appName, status: 'ok' })}\n` };
  });
}

function warmCache(megabytes: number): void {
  log(`warming the cache (CACHE_MB=${megabytes})`);
  while (cache.length < megabytes) cache.push(Buffer.alloc(2 ** 20, 1));
  log('the cache is warm');
}
