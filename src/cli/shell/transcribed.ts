// Runs the player's shell in a terminal of its own, so that faultdrill can read what that shows. Node.js cannot create
// one without a native module, so util-linux's `script` does it. Where that is missing, only kubectl's output is read.

import { execa } from 'execa';
import type { DrillDirectory } from '../../cluster/home.ts';
import { transcribedVariable, transcriptFor } from '../../drill/commands/spool.ts';
import { quote } from '../../util/quote.ts';
import { foreground } from './foreground.ts';
import type { ShellCommand } from './startup-files.ts';

const hasScript = async (): Promise<boolean> =>
  (await execa('script', ['--version'], { reject: false, stdin: 'ignore' })).stdout?.includes('util-linux') === true;

export async function runShell(
  directory: DrillDirectory,
  { program, args }: ShellCommand,
  env: NodeJS.ProcessEnv,
  cwd: string,
) {
  if (!process.stdout.isTTY || !(await hasScript())) return foreground(program, args, env, cwd);
  // `script` gives its command to SHELL, which may not quote as sh does. It opens its file by name, so that must be a pipe.
  const shell = ['env', `SHELL=${process.env.SHELL ?? program}`, `${transcribedVariable}=1`, program, ...args]
    .map(quote)
    .join(' ');
  // It never ends while it has another child, so `cat` must not be one.
  const record = `exec 3> >(cat <&0 >&3 &); wait $!; exec script --quiet --return --flush --command ${quote(`exec ${shell} 3>&-`)} /dev/fd/3`;
  const transcript = transcriptFor(directory);
  const status = await foreground('bash', ['-c', record], { ...env, SHELL: '/bin/sh', BASH_ENV: '' }, cwd, {
    onCopy: (chunk) => transcript.write(chunk),
    // `script` ignores SIGHUP, and then uses a whole core. Once it is gone, its shell gets that signal from the kernel.
    hangUp: 'SIGKILL',
  });
  transcript.end();
  return status;
}
