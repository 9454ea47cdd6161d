import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';

import { Problem } from '../kit/problem.ts';

export interface RunOptions {
  env?: Record<string, string | undefined>;
  cwd?: string;
  input?: string;
  inputFile?: string;
  outputFile?: string;
  seconds?: number;
  /** What the user can do if it fails. */
  next?: string;
}

/** Runs a program to its end and returns what it printed. A failure becomes a Problem with the end of its output. */
export async function run(program: string, args: string[], options: RunOptions = {}): Promise<string> {
  const { outputFile, seconds = 60, next = 'Run `faultdrill doctor`, then try again.', ...rest } = options;
  const stdin = rest.input === undefined && rest.inputFile === undefined ? 'ignore' : 'pipe';
  const output = outputFile ? { stdout: { file: outputFile }, buffer: { stdout: false } } : {};
  const { execa } = await import('execa');
  const result = await execa(program, args, { ...rest, ...output, stdin, timeout: seconds * 1000, reject: false });
  if (!result.failed) return result.stdout ?? '';
  const said = (result.stderr || result.stdout || result.originalMessage || '')
    .trim()
    .split('\n')
    // kubeadm's error is followed by a stack trace, which would push it out.
    .filter((line, index, all) => !/\.(go|s):\d+$/.test(line) && !/^\t.*\.(go|s):\d+$/.test(all[index + 1] ?? ''))
    .slice(-12)
    .join('\n');
  const name = [program.split('/').at(-1), ...args.slice(0, 2)].join(' ');
  const outcome = result.timedOut ? `did not finish in ${seconds} s` : 'failed';
  throw new Problem(`\`${name}\` ${outcome}${said ? `:\n${said}` : '.'}`, next, undefined, result);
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
