import { type Answer, beforeDeadline, type Exchange, Failure, type Protocol } from '../protocol.ts';
import type { Request } from '../request.ts';
import { greet } from './tcp.ts';

/** The first message of a login, as `pg_isready` sends it: its length, the version 3.0, and a user's name. */
const startup = '\0\0\0\x19\0\x03\0\0user\0faultdrill\0\0';

/** The other errors, such as that for an unknown user, come from a server that works. */
const refusals: Record<string, string> = { '57P03': 'cannot connect now', '53300': 'too many connections' };

async function askIfReady(exchange: Exchange): Promise<Answer> {
  // With the method `trust`, an error comes right after the message that says that no password is needed.
  const answer = await greet(startup, exchange, /^[RE]\0\0/, /\0C\w{5}\0|^R\0{3}.\0{3}[^\0]/s);
  const refusal = refusals[/\0C(\w{5})\0/.exec(answer)?.[1] ?? ''];
  if (refusal) throw new Failure('rejected', `PostgreSQL: ${refusal}`);
  return {};
}

/** Returns the rows of the last statement as JSON. */
async function query({ host, port, login, send = 'SELECT 1' }: Request, { signal }: Exchange): Promise<Answer> {
  const { Client, DatabaseError } = (await import('pg')).default;
  const client = new Client({ host, port, ...login, application_name: 'monitoring' }).on('error', () => {});
  try {
    const work = client.connect().then(() => client.query(send));
    return { body: JSON.stringify([await beforeDeadline(signal, work)].flat().at(-1)?.rows) };
  } catch (error) {
    throw error instanceof DatabaseError ? new Failure('rejected', error.message) : error;
  } finally {
    client.end().catch(() => {});
  }
}

export const postgres: Protocol = {
  title: 'PostgreSQL',
  names: /^(tcp-)?(postgres(ql)?|pg|psql|pgbouncer)$/,
  ports: [5432, 6432],
  mayBe: ['postgres', 'tcp'],
  speak: (request, exchange) => (request.login ? query(request, exchange) : askIfReady(exchange)),
};
