import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { scaled, slowMachineAdvice } from './deadline.ts';
import { Problem, runDoctor } from './problem.ts';
import { withoutPasswords } from './secrets.ts';

export interface RunOptions {
  env?: Record<string, string | undefined>;
  cwd?: string;
  input?: string;
  inputFile?: string;
  outputFile?: string;
  seconds?: number;
  cancelSignal?: AbortSignal;
  /** Sends this stream to our stderr instead of returning it. */
  show?: 'stdout' | 'stderr';
  /** Called with each line of standard output as it is printed. */
  onLine?(line: string): void;
  /** The next step to show the user if the program fails. */
  next?: string;
}

/** Runs a program and returns its stdout. If the program fails, throws a Problem with its last lines of output. */
export async function run(program: string, args: string[], options: RunOptions = {}): Promise<string> {
  const { outputFile, show, onLine, seconds: unscaled = 60, next, ...rest } = options;
  const seconds = scaled(unscaled);
  const stdin = rest.input === undefined && rest.inputFile === undefined ? 'ignore' : 'pipe';
  const output = outputFile ? { stdout: { file: outputFile }, buffer: { stdout: false } } : {};
  const { execa } = await import('execa');
  const shown = show && { [show]: process.stderr.fd };
  const child = execa(program, args, { ...rest, ...output, ...shown, stdin, timeout: seconds * 1000, reject: false });
  if (onLine && child.stdout) createInterface(child.stdout).on('line', onLine);
  const result = await child;
  if (!result.failed) return result.stdout ?? '';
  const lastLines = withoutPasswords(result.stderr || result.stdout || result.originalMessage || '')
    .trim()
    .split('\n')
    // Drop Go stack traces. kubeadm prints one after its error, so the last lines would not include the error.
    .filter((line, index, all) => !/\.(go|s):\d+$/.test(line) && !/^\t.*\.(go|s):\d+$/.test(all[index + 1] ?? ''))
    .slice(-12)
    .join('\n');
  const name = [program.split('/').at(-1), ...args.slice(0, 2)].join(' ');
  const outcome = result.timedOut ? `did not finish in ${seconds} s` : 'failed';
  const nextStep = next ?? (result.timedOut ? slowMachineAdvice : runDoctor);
  throw new Problem(`\`${name}\` ${outcome}${lastLines ? `:\n${lastLines}` : '.'}`, nextStep, undefined, result);
}

/** Every executable of that name on PATH, in order. */
export function allOnPath(name: string, path = process.env.PATH ?? ''): string[] {
  const candidates = path.split(delimiter).filter(Boolean);
  return candidates.map((folder) => join(folder, name)).filter(isExecutable);
}

export const onPath = (name: string): string | undefined => allOnPath(name)[0];

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
