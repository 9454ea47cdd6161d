#!/usr/bin/env node
import { CommanderError } from 'commander';
import { exit, messageOf, Problem } from '../util/problem.ts';
import { escapeControls } from '../util/text.ts';
import { buildProgram } from './program.ts';

const own = process.argv.slice(2, process.argv.includes('--') ? process.argv.indexOf('--') : undefined);

/** The one place that prints errors. */
async function report(error: unknown): Promise<number> {
  if (error instanceof CommanderError && error.exitCode === 0) return exit.ok;
  const problem = asProblem(error);
  if (own.includes('--json')) console.log(JSON.stringify({ error: { message: problem.message, next: problem.next } }));
  // Commander has already printed its own.
  if (!(error instanceof CommanderError))
    console.error(
      (process.stderr.isTTY ? (await import('./output/print.ts')).wrap : escapeControls)(
        `faultdrill: ${problem.message}\n${problem.next}`,
      ),
    );
  if (own.includes('--verbose')) console.error(error);
  return problem.status;
}

function asProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof CommanderError) return new Problem(error.message, 'See `faultdrill --help`.', exit.usage);
  const onDisk = ['ENOSPC', 'EACCES', 'EROFS', 'ENOTDIR', 'EEXIST'].includes(
    (error as NodeJS.ErrnoException)?.code ?? '',
  );
  const next = onDisk
    ? 'Check that the folder is writable and has room. FAULTDRILL_HOME and FAULTDRILL_CACHE move our own.'
    : 'Run the command again with --verbose for details, or `faultdrill doctor` to check this machine.';
  return new Problem(messageOf(error), next);
}

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on('error', () => process.exit());
process.on('uncaughtException', async (error) => process.exit(await report(error)));

try {
  await buildProgram().parseAsync();
} catch (error) {
  // Work that ran beside the failed step must not go on after its lock is released.
  const status = await report(error);
  process.stdout.write('', () => process.exit(status));
}
