import { resolveSrv } from 'node:dns/promises';
import { readFileSync } from 'node:fs';
import { outcomeOf, type Reply, type Request, succeeded } from '../traffic/request.ts';
import { send } from '../traffic/send.ts';
import type { CallReport } from './call-report.ts';
import { credentials } from './credentials.ts';
import { appName, env, serve } from './listen.ts';
import { log } from './log.ts';

/** Calls HOST:PORT every two seconds, and once for each request that it gets, and counts how the calls end. */
export function caller(port = env.PORT || '80'): void {
  const counts = { successes: 0, failures: 0 };

  async function call(): Promise<CallReport> {
    const reply = await callHost(port).catch((error: Error): Reply => ({ outcome: 'not sent', body: error.message }));
    counts[succeeded(reply) ? 'successes' : 'failures'] += 1;
    const detail = reply.outcome === 'answered' ? '' : ` (${reply.body}); ${counts.failures} failed calls so far`;
    log(`call to ${env.HOST}:${port}: ${outcomeOf(reply)}${detail}`);
    return { reply, ...counts };
  }

  setInterval(call, 2000);
  serve(async ({ url }) => {
    if (url !== '/' && url !== '/call') return { status: 404, body: 'not found\n' };
    const report = await call();
    if (url === '/call') return { status: 200, type: 'application/json', body: JSON.stringify(report) };
    if (succeeded(report.reply)) return { status: 200, body: `${appName}: all is well\n` };
    return { status: 502, body: `${appName}: the call to ${env.HOST} failed: ${outcomeOf(report.reply)}\n` };
  });
}

async function callHost(port: string): Promise<Reply> {
  const protocol = (env.PROTOCOL ?? 'http') as Request['protocol'];
  const target = env.SRV_LOOKUP === 'true' ? await lookUp(port) : { name: env.HOST ?? '', port: Number(port) };
  if (!Number.isInteger(target.port)) throw new Error(`invalid port "${port}"; SRV_LOOKUP is off`);
  const path = env.CALL_PATH ?? '/api';
  return send({ protocol, host: target.name, port: target.port, path, headers: credentials(), timeoutMs: 2500 });
}

/** SRV queries do not use the search list by themselves. */
async function lookUp(name: string): Promise<{ name: string; port: number }> {
  const search = /^search (.*)$/m.exec(readFileSync('/etc/resolv.conf', 'utf8'))?.[1]?.split(' ') ?? [];
  for (const candidate of [...search.map((domain) => `${name}.${domain}`), name]) {
    const [record] = await resolveSrv(candidate).catch(() => []);
    if (record) return record;
  }
  throw new Error(`no SRV record for ${name}`);
}
