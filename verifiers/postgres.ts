import { randomUUID } from 'node:crypto';
import type { DrillContext, Verifier } from '../src/api/app.ts';
import { fail, pass } from '../src/api/observation.ts';
import { dataOfSecret } from '../src/kube/objects.ts';
import { outcomeOf, type Reply, type Request } from '../src/traffic/request.ts';
import { theService, times } from './replies.ts';
import { findRoute } from './route.ts';

/** A PostgreSQL database behind a Service, and how to log in to it. */
export interface Database {
  /** The Service's name. */
  service: string;
  /** The name of the database. */
  database: string;
  /** The role to log in as. */
  user: string;
  /** Where the password is. It is read for each check, because a fix may change it. */
  password: { secret: string; key: string };
}

/** A request that runs this SQL through the Service's ClusterIP, or a sentence that says which part is missing. */
export async function toDatabase(context: DrillContext, given: Database, sql: string): Promise<Request | string> {
  const { service, database, user, password: source } = given;
  const [found, secret] = await Promise.all([
    findRoute(context, { service }),
    context.kube.get('Secret', source.secret),
  ]);
  if ('status' in found) return found.evidence;
  const password = secret && dataOfSecret(secret)[source.key];
  if (password === undefined) return `Secret ${source.secret} has no ${source.key}.`;
  const { clusterIP = 'None' } = found.service.spec;
  const host = clusterIP === 'None' ? `${service}.${context.namespace}.svc.cluster.local` : clusterIP;
  return { protocol: 'postgres', host, port: found.port, login: { user, password, database }, send: sql };
}

/** PostgreSQL's own words would name the cause, so only the outcome is reported. */
const failureIn = (replies: Reply[]): string | undefined =>
  replies.flatMap((reply) => (reply.outcome === 'answered' ? [] : outcomeOf(reply)))[0];

/**
 * Rows that are written through the Service can be read on a new connection. They go into a table of their own, called
 * `heartbeats`, so the role must be allowed to create one. Its id is `row`.
 */
export function rowReadsBack(database: Database): Verifier {
  return {
    id: 'row',
    title: `A row written to ${database.service} reads back`,
    kind: 'traffic',
    subject: theService(database.service),
    async observe(context) {
      const request = await toDatabase(
        context,
        database,
        'CREATE TABLE IF NOT EXISTS heartbeats (id text, at timestamptz DEFAULT now())',
      );
      if (typeof request === 'string') return fail(request, 'not found');
      const id = randomUUID();
      const run = (send: string, count: number) => context.send(times(count, { ...request, send }));
      const notWritten =
        failureIn(await context.send([request])) ??
        failureIn(await run(`INSERT INTO heartbeats VALUES ('${id}')`, writes));
      if (notWritten) return fail(`A write failed: ${notWritten}.`, notWritten);
      const read = await run(`DELETE FROM heartbeats WHERE id = '${id}' RETURNING id`, 1);
      const notRead = failureIn(read);
      if (notRead) return fail(`A read failed: ${notRead}.`, notRead);
      const count = (JSON.parse(read[0]?.body ?? '[]') as unknown[]).length;
      return count === writes
        ? pass(`All ${writes} rows came back.`)
        : fail(`${writes} rows were written, but ${count} came back.`, 'lost data');
    },
  };
}

const writes = 3;
