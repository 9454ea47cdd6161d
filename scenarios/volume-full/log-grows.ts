import type { DrillContext } from 'faultdrill';
import { toDatabase } from 'faultdrill';
import { askDatabase } from '../_apps/bookshop/database.ts';
import { ordersDatabase } from '../_apps/bookshop/orders.ts';

const statements = 12;

/** A log is overwritten only if its name comes round again, as that of a weekday does. */
const isRecycled =
  "current_setting('log_truncate_on_rotation') = 'on' AND current_setting('log_rotation_age') <> '0' AND current_setting('log_filename') ~ '%[aAdHMuw]' AND current_setting('log_filename') !~ '%[FYjms]'";

/** Whether the server's own log file grows with the app's ordinary queries, without end. It is undefined while it is down. */
export async function logGrows(context: DrillContext): Promise<boolean | undefined> {
  const [before, request] = await Promise.all([
    askDatabase(context, `SELECT CASE WHEN NOT (${isRecycled}) THEN (pg_stat_file(pg_current_logfile())).size END`),
    toDatabase(context, ordersDatabase, 'SELECT count(*) FROM orders; DELETE FROM heartbeats WHERE false'),
  ]);
  // With no collector, or with a log that is recycled, there is no size.
  if (before === '') return false;
  if (before === undefined || typeof request === 'string') return undefined;
  await context.send(Array.from({ length: statements }, () => request));
  // Errors do not count, because other checks try wrong passwords at the same time.
  const added = `pg_read_file(pg_current_logfile(), ${Number(before)}, 1000000)`;
  const count = await askDatabase(context, `SELECT count(*) FROM regexp_matches(${added}, '\\mLOG\\M', 'g')`);
  // A few slow queries may be logged, but not all of them.
  return count === undefined ? undefined : Number(count) >= statements;
}
