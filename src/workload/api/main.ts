// The bookshop's API. It keeps orders in PostgreSQL and counts views in Redis, with the usual client libraries.
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { setTimeout as pause } from 'node:timers/promises';
import { signature } from '../listen.ts';
import { log } from '../log.ts';
import { takeLock } from './lock.ts';
import { type Answer, route } from './routes.ts';
import { keepPoolFull } from './stores.ts';

const { PORT = '8080', RELEASE, WARM_UP_SECONDS, INDEX_DIR, TLS_DIR } = process.env;

// Like many programs, it stops at once, and does not finish the requests that it has accepted.
process.on('SIGTERM', () => {
  log('received SIGTERM, exiting');
  process.exit(0);
});
process.on('uncaughtException', (error) => {
  log(`fatal: ${error.message}`);
  process.exit(1);
});

if (process.argv[2] !== 'serve') throw new Error('the first argument must be "serve"');
if (WARM_UP_SECONDS) {
  log('loading the catalog, which must be done before the first request');
  await pause(Number(WARM_UP_SECONDS) * 1000);
  log(`the catalog is loaded, after ${WARM_UP_SECONDS} s`);
}
if (INDEX_DIR) await takeLock(`${INDEX_DIR}/write.lock`);

const serve: RequestListener = async (request, response) => {
  const { status, body } = await route(request).catch((error: Error): Answer => {
    log(`error: ${request.method} ${request.url}: ${error.message}`);
    return { status: 500, body: { error: 'internal error' } };
  });
  const servedBy = signature(String(request.headers['x-request-id'] ?? ''), request.socket);
  response.writeHead(status, { 'content-type': 'application/json', 'x-served-by': servedBy, connection: 'close' });
  response.end(`${JSON.stringify(body)}\n`);
};

if (TLS_DIR) {
  const [cert, key] = ['tls.crt', 'tls.key'].map((name) => readFileSync(`${TLS_DIR}/${name}`));
  (await import('node:https')).createServer({ cert, key }, serve).listen(8443);
}
createServer(serve).listen(Number(PORT), () =>
  log(`the bookshop API${RELEASE ? ` ${RELEASE}` : ''} is listening on port ${PORT}`),
);
await keepPoolFull();
