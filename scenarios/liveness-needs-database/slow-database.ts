import {
  type DrillContext,
  fail,
  livePods,
  outcomeOf,
  pass,
  poll,
  succeeded,
  toDatabase,
  toNodePort,
  type Verifier,
} from 'faultdrill';
import { ordersDatabase } from '../_apps/bookshop/orders.ts';

const seconds = 6;

const restartsOf = async (context: DrillContext): Promise<number> =>
  (await livePods(context))
    .flatMap(({ status }) => status?.containerStatuses ?? [])
    .reduce((sum, { restartCount }) => sum + restartCount, 0);

/** Locks the orders for some seconds. Requests that do not need them must be answered all that time. */
export const survivesSlowDatabase: Verifier = {
  id: 'slow-database',
  title: 'Quotes are answered while the database is slow',
  kind: 'traffic',
  disrupts: `make the database slow for ${seconds} s, and ask for quotes meanwhile`,
  async observe(context) {
    const lock = await toDatabase(
      context,
      ordersDatabase,
      `BEGIN; LOCK TABLE orders; SELECT pg_sleep(${seconds}); COMMIT`,
    );
    if (typeof lock === 'string') return fail(lock, 'not found');
    const [request, before] = await Promise.all([toNodePort(context, '/api/quote'), restartsOf(context)]);
    const [[locked], replies] = await Promise.all([
      context.send([{ ...lock, timeoutMs: (seconds + 5) * 1000 }]),
      poll(
        () => context.send([request, request]),
        (some) => !some.every(succeeded),
        { seconds: seconds + 1, everyMs: 100 },
      ),
    ]);
    if (!locked || !succeeded(locked)) throw new Error(`the database could not be made slow: ${locked?.body}`);
    const failed = replies.find((reply) => !succeeded(reply));
    if (failed) return fail(`While it was slow, a quote failed: ${outcomeOf(failed)}.`, 'failed while slow');
    return (await restartsOf(context)) > before
      ? fail('While it was slow, the API was restarted.', 'failed while slow')
      : pass('Every quote was answered.');
  },
};
