import { once } from 'node:events';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { expect } from 'vitest';
import WebSocket from 'ws';
import { scratch } from './cli.ts';
import { soon } from './gameday.ts';

/** One of a team's terminals, as its page connects to it. With the route `watch`, it is that of the team's fixers. */
export function terminalAt(link, { id = '1', route = 'terminal', columns = 200, rows = 50, ...options } = {}) {
  const url = `${link.replace('http', 'ws')}${route}?id=${id}&columns=${columns}&rows=${rows}`;
  const socket = new WebSocket(url, options);
  let output = '';
  socket.on('message', (data) => (output += data));
  const screen = () => stripVTControlCharacters(output).replaceAll('\r', '');
  const send = (keys) => socket.send(Buffer.from(keys));
  let count = 0;

  /** Types commands, and returns what they printed and their exit status. */
  async function attempt(commands, timeout = 90_000) {
    await soon(screen, 60_000).toMatch(/[$#] $/);
    count += 1;
    const mark = `${process.hrtime.bigint()}-${count}`;
    send(`{ echo "begin"-${mark}\n${commands}\n}; echo "end"-${mark}-$?\n`);
    const pattern = new RegExp(`begin-${mark}\\n([^]*)end-${mark}-(\\d+)\\n`);
    await soon(screen, timeout).toMatch(pattern);
    const [, printed, status] = pattern.exec(screen());
    return { printed: printed.trim(), status: Number(status) };
  }
  async function run(commands, timeout = undefined) {
    const { printed, status } = await attempt(commands, timeout);
    expect(status, `${commands}\n${printed}`).toBe(0);
    return printed;
  }
  return {
    ...{ screen, send, attempt, run },
    closed: new Promise((resolve) => socket.on('close', resolve)),
    /** The HTTP status with which the server refused the socket. */
    refusal: once(socket, 'error').then(([error]) => Number(error.message.slice(-3))),
    close: () => socket.close(),
  };
}

/** A player's own kubectl, with this downloaded kubeconfig. */
export function kubectlWith(kubectl, config, env = {}) {
  const flags = ['--kubeconfig', join(scratch({ config }), 'config'), '--cache-dir', scratch()];
  return (...args) => execa(kubectl, [...flags, ...args], { reject: false, all: true, env: { NO_PROXY: '*', ...env } });
}

export const kubeconfigAt = async (link) => (await fetch(`${link}kubeconfig`)).text();
