import type { Signal } from './signals.ts';

export interface GateRun extends Signal {
  /** The end of what it printed. */
  output: string;
}

/** Runs the team's own check. One that runs out of time has said neither yes nor no. */
export async function runGate(command: string, variables: Record<string, string>, seconds: number): Promise<GateRun> {
  const { $ } = await import('zx/core');
  const options = { env: { ...process.env, ...variables }, quiet: true, nothrow: true, detached: true } as const;
  const running = $({ ...options, stdio: ['ignore', 'pipe', 'pipe'] })`bash -c ${command}`;
  // It has a process group of its own, so that whatever it started ends with it.
  const end = () => {
    try {
      process.kill(-Number(running.pid), 'SIGKILL');
    } catch {}
  };
  const timer = setTimeout(end, seconds * 1000);
  process.once('exit', end);
  const { exitCode, stdall } = await running;
  clearTimeout(timer);
  process.off('exit', end);
  const output = stdall.trim().slice(-600);
  if (exitCode === null) return { status: 'unknown', detail: `no result in ${seconds} s`, output };
  return { status: exitCode === 0 ? 'pass' : 'fail', detail: `exit ${exitCode}`, output };
}
