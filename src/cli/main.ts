#!/usr/bin/env node
import { CommanderError } from 'commander';
import { asFileProblem } from '../util/file-problem.ts';
import { exit, messageOf, Problem, UsageProblem } from '../util/problem.ts';
import { escapeControls } from '../util/text.ts';
import { buildProgram } from './program.ts';

/** The arguments before `--`. Those after it belong to another program, such as kubectl. */
const ownArgs = process.argv.slice(2, process.argv.includes('--') ? process.argv.indexOf('--') : undefined);

/** The one place that prints errors. */
async function report(error: unknown): Promise<number> {
  if (error instanceof CommanderError && error.exitCode === 0) return exit.ok;
  const problem = asProblem(error);
  if (ownArgs.includes('--json'))
    console.log(JSON.stringify({ error: { message: problem.message, next: problem.next } }));
  // Commander prints its own errors.
  if (!(error instanceof CommanderError))
    console.error(
      (process.stderr.isTTY ? (await import('./output/print.ts')).wrap : escapeControls)(
        `faultdrill: ${problem.message}\n${problem.next}`,
      ),
    );
  if (ownArgs.includes('--verbose')) console.error(error);
  return problem.status;
}

function asProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof CommanderError) return new UsageProblem(error.message, 'See `faultdrill --help`.');
  const next = 'Run the command again with --verbose for details, or `faultdrill doctor` to check this machine.';
  return asFileProblem(error) ?? new Problem(messageOf(error), next);
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // It is not a failure when a program such as `head` closes the pipe early. The command may be about to set its status.
  if (error.code === 'EPIPE') return setImmediate(() => process.exit());
  console.error(`faultdrill: The output could not be written: ${error.message}\nSend it to a disk that has room.`);
  process.exit(exit.environment);
});
// There is nowhere to report this, and the command's work does not depend on its messages.
process.stderr.on('error', () => {});
process.on('uncaughtException', async (error) => process.exit(await report(error)));

try {
  await buildProgram().parseAsync();
} catch (error) {
  // Exit explicitly, because work that ran in parallel with the failed step must not continue without the lock.
  const status = await report(error);
  process.stdout.write('', () => setImmediate(() => process.exit(status)));
}
