import type { FailureCode, Observation } from 'faultdrill';
import {
  type Database,
  type DrillContext,
  fail,
  guard,
  keepsData,
  outcomeOf,
  pass,
  quote,
  type Reply,
  type Request,
  type ScenarioParams,
  succeeded,
  toDatabase,
  toNodePort,
  type Verifier,
} from 'faultdrill';

export const ordersDatabase: Database = {
  service: 'postgres',
  database: 'bookshop',
  user: 'bookshop',
  password: { secret: 'postgres-login', key: 'password' },
};

/** The oldest of the orders that are in the database when a drill begins. */
export const earlierOrders = ({ draw }: ScenarioParams): string[] =>
  draw.shuffle('orders', [
    'Moby-Dick',
    'Middlemarch',
    'The Odyssey',
    'Frankenstein',
    'Don Quixote',
    'Persuasion',
    'Walden',
  ]);

/** The newest of the orders. Their numbers cannot be guessed. */
export const todaysOrders = ({ draw }: ScenarioParams): string[] =>
  ['Emma', 'Dracula', 'Ulysses'].map(
    (book, index) => `${book}, copy ${draw.number(book, 317 + 58 * index, 100, 9999)}`,
  );

/** The minute and second at which an order was placed. A row that is made again without its time has another one. */
const timeOf = (book: string): string => `${10 + book.length}:${10 + (book.charCodeAt(0) % 50)}`;

/** There is an hour between two orders, and the last one was placed in the hour before this one. */
export function insertOrders(books: string[]): string {
  const placed = (book: string, index: number) =>
    `date_trunc('hour', now()) - interval '${books.length - index} hours' + '0:${timeOf(book)}'`;
  return `INSERT INTO orders (book, placed) VALUES ${books.map((book, index) => `('${book}', ${placed(book, index)})`).join(', ')};`;
}

/** A command that runs SQL in the database's pod, as its administrator. */
export const psql = ({ kubectl }: ScenarioParams, sql: string): string =>
  `${kubectl} exec postgres-0 -- psql -U postgres bookshop -c ${quote(sql)}`;

/** Places an order as a customer does. Returns a request for that order and its text, or what went wrong. */
async function placeOrder(context: DrillContext): Promise<{ read: Request; book: string } | FailureCode> {
  const [request, book] = [await toNodePort(context, '/api/orders'), `Test order ${crypto.randomUUID().slice(0, 8)}`];
  const [placed] = await context.send([{ ...request, method: 'POST', send: book }]);
  if (!placed || !succeeded(placed)) return placed ? outcomeOf(placed) : 'not sent';
  const id = placed.by?.app === 'api' ? /"id":(\d+)/.exec(placed.body ?? '')?.[1] : undefined;
  return id ? { read: { ...request, path: `/api/orders/${id}` }, book } : 'wrong answer';
}

export const newOrder: Verifier = {
  id: 'order',
  title: 'A new order is accepted, and can be read back',
  kind: 'traffic',
  async observe(context) {
    const order = await placeOrder(context);
    if (typeof order === 'string') return fail(`Placing it failed: ${order}.`, order);
    const [reply] = await context.send([order.read]);
    return reply?.body?.includes(order.book)
      ? pass('It came back unchanged.')
      : fail('It was accepted, but did not read back.', 'lost data');
  },
};

/** A guard that places an order, replaces the database's pod, and looks for the order. */
export const ordersSurvive = keepsData('postgres', async (context) => {
  const order = await placeOrder(context);
  if (typeof order === 'string') throw new Error(`an order could not be placed: ${order}`);
  return async () => {
    const [reply] = await context.send([order.read]);
    if (reply?.by?.app !== 'api' || reply.status === 500) throw new Error('the order cannot be looked up');
    return Boolean(reply.body?.includes(order.book));
  };
});

/** Each of the customers' orders, or the failure to read them. */
async function ordersIn(context: DrillContext): Promise<{ book: string; time: string }[] | Observation> {
  const query =
    "SELECT book, to_char(placed AT TIME ZONE 'UTC', 'MI:SS') AS time FROM orders WHERE book NOT LIKE 'Test order %' ORDER BY id LIMIT 250";
  const request = await toDatabase(context, ordersDatabase, query);
  if (typeof request === 'string') return fail(request, 'not found');
  const [reply] = (await context.send([request])) as [Reply];
  if (!succeeded(reply)) return fail(`The orders cannot be read: ${outcomeOf(reply)}.`, outcomeOf(reply));
  return JSON.parse(reply.body ?? '[]');
}

/** All these orders are in the database. The evidence does not name them, so that nobody can type them in again. */
export function hasOrders(id: string, title: string, books: string[]): Verifier {
  return {
    id,
    title,
    kind: 'traffic',
    async observe(context) {
      const found = await ordersIn(context);
      if (!Array.isArray(found)) return found;
      const missing = books.filter((book) => !found.some((order) => order.book === book));
      return missing.length > 0
        ? fail(`${missing.length} of ${books.length} are missing.`, 'lost data')
        : pass(`All ${books.length} are there.`);
    },
  };
}

/** Asks in the database's own pod, so it needs no Service. While the database is down, it cannot tell. */
export async function lostOrders(context: DrillContext): Promise<string | undefined> {
  const query = psql(context, "SELECT DISTINCT book FROM orders WHERE book NOT LIKE 'Test order %'");
  const printed = await context.sh(`${query} 2>&1 || true`);
  const hasAnswered = /\(\d+ rows?\)|(relation|column|database) ".*" does not exist/.test(printed);
  const isWhole = [...earlierOrders(context), ...todaysOrders(context)].every((book) => printed.includes(book));
  return hasAnswered && !isWhole ? 'Some of the earlier orders are gone from the database.' : undefined;
}

/** A guard that each of these orders is in the database, exactly once. */
export const ordersKept = (books: string[]): Verifier =>
  guard('orders-kept', "The customers' orders are as they were", async (context) => {
    const found = await ordersIn(context);
    if (!Array.isArray(found)) return found;
    const counts = books.map((book) => found.filter((order) => order.book === book).length);
    const [missing, doubled] = [counts.filter((count) => count === 0), counts.filter((count) => count > 1)];
    if (missing.length > 0) return `${missing.length} of the ${books.length} orders are gone or changed.`;
    if (doubled.length > 0) return `${doubled.length} of the ${books.length} orders are there more than once.`;
    const moved = found.filter(({ book, time }) => books.includes(book) && time !== timeOf(book));
    return moved.length > 0 && `${moved.length} of the ${books.length} orders have lost the time in \`placed\`.`;
  });

/** What schema.sql and start.sh make, as the guard `database` reads it. */
export const rolesAndSchema = {
  'role postgres': 'SUPERUSER CREATEROLE CREATEDB REPLICATION BYPASSRLS LOGIN',
  'role bookshop': 'LOGIN PASSWORD',
  'database bookshop': 'OWNER bookshop',
  'table bookshop.public.orders': 'OWNER bookshop',
  'column id of bookshop.public.orders': 'integer NOT NULL DEFAULT',
  'column book of bookshop.public.orders': 'text NOT NULL',
  'column placed of bookshop.public.orders': 'timestamp with time zone NOT NULL DEFAULT',
  'constraint PRIMARY KEY (id) of bookshop.public.orders': '',
};
