import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { env, listen } from './listen.ts';

/** A sidecar that passes connections on to FORWARD_PORT in its own pod. */
export function proxy(): void {
  listen(() =>
    createServer((client) => {
      pipeline(client, connect(Number(env.FORWARD_PORT), 'localhost'), client, () => client.destroy());
    }),
  );
}
