import { Failure, type Protocol } from '../protocol.ts';
import { greet } from './tcp.ts';

/** The other errors, such as that for a missing login, come from a server that works. */
const refusals = /^-(LOADING|MASTERDOWN|BUSY|MISCONF|CLUSTERDOWN|DENIED|ERR max number of clients)/;

export const redis: Protocol = {
  title: 'Redis',
  names: /^(tcp-)?(redis|valkey)$/,
  ports: [6379, 26379],
  mayBe: ['redis', 'tls', 'tcp'],
  async speak(_request, exchange) {
    const body = await greet('*1\r\n$4\r\nPING\r\n', exchange, /^(\+PONG|-[A-Z]+ )/);
    const refusal = refusals.exec(body)?.[1];
    if (refusal) throw new Failure('rejected', `Redis ${refusal}`);
    return { body };
  },
};
