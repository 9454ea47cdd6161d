import { existsSync, readFileSync } from 'node:fs';
import { send } from '../../traffic/send.ts';
import type { Sockets } from './messages.ts';

export async function sockets({ port }: { port: number }): Promise<Sockets> {
  const names = ['tcp', 'tcp6', 'udp', 'udp6'].filter((name) => existsSync(`/proc/net/${name}`));
  const listening = (name: string) =>
    readFileSync(`/proc/net/${name}`, 'utf8')
      .split('\n')
      .filter((line) => /:0000 (0A|07) /.test(line));
  return {
    tables: Object.fromEntries(names.map((name) => [name, listening(name).join('\n')])),
    overIpv4: (await send({ protocol: 'tcp', host: '127.0.0.1', port, send: '' })).outcome !== 'refused',
  };
}
