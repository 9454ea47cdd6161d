import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { setTimeout as pause } from 'node:timers/promises';

async function isHeld(path: string): Promise<boolean> {
  const socket = connect(path);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Takes an exclusive lock for as long as this process lives. Node.js has no flock, so the lock is a Unix socket. */
export async function takeLock(path: string): Promise<void> {
  for (let tries = 0; await isHeld(path); tries += 1) {
    if (tries === 20) throw new Error(`cannot lock ${path}: another process holds the lock`);
    await pause(200);
  }
  await rm(path, { force: true });
  await once(createServer((socket) => socket.destroy()).listen(path), 'listening');
}
