import type { Signal } from './signals.ts';

export interface GateResult extends Signal {
  /** The last part of its output. */
  output: string;
  /** Why the status is `unknown`. */
  doubt?: 'timeout' | 'untouched';
}

/** Runs the user's own post-deploy check in bash. If it times out, its status is `unknown`. */
export async function runGate(
  command: string,
  variables: Record<string, string>,
  seconds: number,
): Promise<GateResult> {
  const { $ } = await import('zx/core');
  const options = { env: { ...process.env, ...variables }, quiet: true, nothrow: true, detached: true } as const;
  const running = $({ ...options, stdio: ['ignore', 'pipe', 'pipe'] })`bash -c ${command}`;
  // The gate has its own process group, so this also kills its children. zx's `kill` and `timeout` are not used,
  // because they need `ps` and are asynchronous, which does not work in an exit handler.
  const kill = () => {
    try {
      process.kill(-Number(running.pid), 'SIGKILL');
    } catch {}
  };
  const timer = setTimeout(kill, seconds * 1000);
  process.once('exit', kill);
  const { exitCode, stdall } = await running;
  clearTimeout(timer);
  process.off('exit', kill);
  const output = stdall.trim().slice(-600);
  if (exitCode === null) return { status: 'unknown', doubt: 'timeout', detail: `no result in ${seconds} s`, output };
  return { status: exitCode === 0 ? 'pass' : 'fail', detail: `exit ${exitCode}`, output };
}
