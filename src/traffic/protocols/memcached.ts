import type { Protocol } from '../protocol.ts';
import { greet } from './tcp.ts';

export const memcached: Protocol = {
  title: 'memcached',
  names: /^(tcp-)?memcached?$/,
  ports: [11211],
  mayBe: ['memcached', 'tls', 'tcp'],
  speak: async (_request, exchange) => ({ body: await greet('version\r\n', exchange, /^(VERSION|CLIENT_ERROR) /) }),
};
