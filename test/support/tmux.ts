import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { soon } from './gameday.ts';

/** A shell in a real terminal, which is closed when the test ends. `send` presses keys, and waits for the screen. */
export async function openTmux(cwd, env) {
  const tmux = async (...args) =>
    (await execa('tmux', ['-S', join(cwd, 'tmux'), ...args], { env: { ...env, SHELL: '/bin/bash' }, cwd })).stdout;
  await tmux('new-session', '-d', '-x', '120', '-y', '200', 'bash', '--norc');
  let closed: Promise<void> | undefined;
  const close = () => (closed ??= tmux('kill-server').then(() => {}));
  onTestFinished(close);
  const screen = () => tmux('capture-pane', '-p', '-J');
  const send = async (keys, shown) => {
    await tmux('send-keys', ...keys);
    await soon(screen, 180_000).toMatch(shown);
  };
  return { screen, send, close };
}
