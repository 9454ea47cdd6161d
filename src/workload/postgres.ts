import type { Exchange } from './exchange.ts';

/** Logs in, runs the request's SQL, and returns the rows of its last statement as JSON. */
export const postgres: Exchange = async ({ host, port, login, send = 'SELECT 1' }, _id, signal) => {
  const { Client } = (await import('pg')).default;
  const client = new Client({ host, port, ...login, application_name: 'monitoring' }).on('error', () => {});
  const timeout = new Promise<never>((_resolve, reject) =>
    signal.addEventListener('abort', () => reject({ code: 'ABORT_ERR', message: 'The operation was aborted' })),
  );
  try {
    const results = await Promise.race([client.connect().then(() => client.query(send)), timeout]);
    return { body: JSON.stringify([results].flat().at(-1)?.rows) };
  } finally {
    client.end().catch(() => {});
  }
};
