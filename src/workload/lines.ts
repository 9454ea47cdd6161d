import { createSocket } from 'node:dgram';
import { createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { appName, listen, ports, signature } from './listen.ts';
import { log } from './log.ts';

const values = new Map<string, string>();

/** "ID PING", "ID SET KEY VALUE" or "ID GET KEY". */
function answer(line: string, socket?: Socket): string {
  const [id = '', command, key = '', value = ''] = line.trim().split(' ');
  if (command === 'SET') values.set(key, value);
  return `${signature(id, socket)}\n${command === 'GET' ? (values.get(key) ?? '') : 'OK'}\n`;
}

/** A key-value store over plain TCP, one command to a connection. */
export function store(): void {
  listen(() =>
    createServer((socket) => {
      createInterface(socket)
        .once('line', (line) => socket.end(answer(line, socket)))
        .on('error', () => socket.destroy());
      socket.on('error', () => socket.destroy());
    }),
  );
}

/** The same commands over UDP. */
export function collector(): void {
  for (const port of ports()) {
    const socket = createSocket('udp4', (message, from) =>
      socket.send(answer(String(message)), from.port, from.address),
    );
    socket.bind(port, () => log(`${appName} is waiting for datagrams on ${port}`));
  }
}
