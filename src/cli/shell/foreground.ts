import { constants } from 'node:os';
import { execa } from 'execa';

interface Options {
  /** Gets what the program writes to its file descriptor 3. */
  onCopy?(chunk: Uint8Array): void;
  /** The signal that the program gets when the terminal is closed. */
  hangUp?: NodeJS.Signals;
}

/** Runs a program with this process's standard input and output, and returns its exit status. */
export async function foreground(
  program: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  cwd?: string,
  { onCopy, hangUp = 'SIGHUP' }: Options = {},
): Promise<number> {
  const stdio = ['inherit', 'inherit', 'inherit', onCopy ? 'pipe' : 'ignore'] as const;
  const child = execa(program, args, { stdio, buffer: false, cwd, env, reject: false, forceKillAfterDelay: false });
  if (onCopy) child.stdio[3]?.on('data', onCopy);
  // A terminal sends Ctrl-C to the program directly, so SIGINT is forwarded only when there is no terminal.
  const forward = (signal: NodeJS.Signals) =>
    (signal === 'SIGINT' && process.stdin.isTTY) || child.kill(signal === 'SIGHUP' ? hangUp : signal);
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  for (const signal of signals) process.on(signal, forward);
  const result = await child;
  for (const signal of signals) process.off(signal, forward);
  if (result.signal) return 128 + constants.signals[result.signal];
  // A program that could not be started has no exit status.
  if (result.exitCode === undefined) throw result.cause;
  return result.exitCode;
}
