// The program of a shadow pod. It forwards connections to the real Service, or has one of the faults of `blindspot`.
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { connectionLine, type RelayInput } from './messages.ts';

export async function relay({ behaviour, host, ports, healthPort }: RelayInput): Promise<string> {
  const unavailable = createHttpServer((_request, response) => response.writeHead(503).end('Service Unavailable\n'));
  const serve = (socket: Socket, port: number) => {
    if (behaviour === 'reset') socket.resetAndDestroy();
    else if (behaviour === 'unavailable') unavailable.emit('connection', socket);
    else if (behaviour === 'hang') socket.resume().on('end', () => socket.end());
    else pipeline(socket, connect({ host, port, allowHalfOpen: true }), socket, () => {});
  };
  for (const { listen, to } of ports) {
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      console.log(connectionLine);
      serve(
        socket.on('error', () => {}),
        to,
      );
    });
    await once(server.listen(listen, behaviour === 'loopback' ? '127.0.0.1' : undefined), 'listening');
  }
  // As in many real apps, the readiness probe has a port of its own, which none of the faults affects.
  createHttpServer((_request, response) => response.end()).listen(healthPort);
  await once(process, 'SIGTERM');
  return 'stopped';
}
