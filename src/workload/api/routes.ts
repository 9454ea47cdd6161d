import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { setImmediate as giveWay, setTimeout as pause } from 'node:timers/promises';
import { log } from '../log.ts';
import { countView, database, write } from './stores.ts';

export interface Answer {
  status: number;
  body: object;
}

/** The app's working set. It grows with the first requests, so an idle pod needs much less memory than a busy one. */
const pages: Buffer[] = [];
const [mostPages, pageBytes] = [4, 14 * 2 ** 20];

/** Names the system that failed. With several addresses, Node.js reports one error for each. */
const from = <T>(system: string, work: Promise<T>): Promise<T> =>
  work.catch((error: Error & { errors?: Error[] }) => {
    throw new Error(`${system}: ${(error.errors?.at(-1) ?? error).message}`);
  });

const query = async (sql: string, values: unknown[] = []) => (await from('postgres', database.query(sql, values))).rows;

/** The image of a release can have a bug in one of the routes. */
function checkBuild(suffix: string): void {
  if (process.env.BUILD_ID?.endsWith(`-${suffix}`))
    throw new TypeError(`Cannot read properties of undefined (reading 'giftWrap')`);
}

async function listOrders(): Promise<Answer> {
  checkBuild('0');
  if (pages.length < mostPages) pages.push(Buffer.alloc(pageBytes, 1));
  const [orders, views] = await Promise.all([
    query('SELECT id, book FROM orders ORDER BY id LIMIT 5'),
    from('redis', countView()),
  ]);
  return { status: 200, body: { orders, views } };
}

async function placeOrder(request: IncomingMessage): Promise<Answer> {
  checkBuild('1');
  const book = (await text(request)).trim().slice(0, 200);
  if (!book) return { status: 400, body: { error: 'send the title of a book as the body' } };
  const [order = {}] = await from(
    'postgres',
    write('INSERT INTO orders (book) VALUES ($1) RETURNING id, book', [book]),
  );
  return { status: 201, body: order };
}

/** This stands for any request that needs the processor. It does its work in steps, so that other requests go on. */
async function search(): Promise<Answer> {
  const began = performance.now();
  for (let step = 0; step < 30; step += 1) {
    for (const start = process.cpuUsage(); Object.values(process.cpuUsage(start)).reduce((a, b) => a + b) < 2000; );
    await giveWay();
  }
  const ms = Math.round(performance.now() - began);
  if (ms > 1000) log(`warning: a search took ${ms} ms`);
  return { status: 200, body: { found: 12, ms } };
}

function allowsHost({ headers: { host = '' } }: IncomingMessage): boolean {
  const allowed = process.env.ALLOWED_HOSTS?.split(',').map((name) => name.trim()) ?? ['*'];
  return allowed.includes('*') || allowed.includes(host.replace(/:\d+$/, ''));
}

export async function route(request: IncomingMessage): Promise<Answer> {
  if (!allowsHost(request)) {
    log(`warning: invalid Host header ${request.headers.host} in a request for ${request.url}`);
    return { status: 400, body: { error: 'invalid host' } };
  }
  const { pathname } = new URL(request.url ?? '/', 'http://api');
  const id = /^\/api\/orders\/(\d{1,9})$/.exec(pathname)?.[1];
  if (pathname === '/healthz') return { status: 200, body: { status: 'ok', release: process.env.RELEASE } };
  if (pathname === '/status') return { status: 200, body: { orders: await query('SELECT count(*) FROM orders') } };
  if (pathname === '/api/search') return search();
  if (pathname === '/api/orders') return request.method === 'POST' ? placeOrder(request) : listOrders();
  // This stands for any request that takes a moment, and needs no other system.
  if (pathname === '/api/quote') return pause(400, { status: 200, body: { shipping: '3.90 EUR' } });
  const [order] = id ? await query('SELECT id, book FROM orders WHERE id = $1', [id]) : [];
  return order ? { status: 200, body: order } : { status: 404, body: { error: 'not found' } };
}
