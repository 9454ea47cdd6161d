import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { exit, messageOf, Problem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';

/** Prints a report, or writes it to --output. Without --format, the file's extension selects the format. */
export async function exportReport({ options }: CommandContext, formats: Record<string, () => string>): Promise<void> {
  const { json, format, output } = options;
  if (json && format && format !== 'json')
    throw new Problem(`--json and --format ${format} ask for different formats.`, 'Use only one of them.', exit.usage);
  const extension = output?.split('.').at(-1)?.toLowerCase() ?? '';
  const chosen = json ? 'json' : (format ?? (Object.hasOwn(formats, extension) ? extension : 'text'));
  const text = formats[chosen]?.() ?? '';
  if (!output) return console.log(text);
  await writeReport(output, text);
  console.log(json ? JSON.stringify({ output: resolve(output) }) : `Wrote ${resolve(output)}`);
}

export async function writeReport(file: string, text: string): Promise<void> {
  await writeFile(file, `${stripVTControlCharacters(text)}\n`).catch((error) => {
    throw new Problem(
      `Could not write ${file}: ${messageOf(error)}`,
      'Name a file in a folder that exists.',
      exit.usage,
    );
  });
}
