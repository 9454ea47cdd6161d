import { extname, resolve } from 'node:path';
import { UsageProblem } from '../../util/problem.ts';
import type { CommandContext, Options } from '../context.ts';
import { writeReport } from './files.ts';

/** The formats that an extension asks for. Any other extension gets plain text. */
const formatsByExtension = new Map([
  ...['json', 'md', 'html', 'csv', 'sarif', 'xml', 'pdf', 'docx', 'xlsx'].map((name) => [name, name] as const),
  ['htm', 'html'],
  ['markdown', 'md'],
]);

/** Prints a report, or writes it to --output. Without --format, the file's extension selects the format. */
export async function exportReport<Args extends unknown[]>(
  context: CommandContext,
  formats: Record<string, (...args: Args) => string>,
  ...args: Args
): Promise<void> {
  const { json, output } = context.options;
  const text = formats[formatOf(context.options, Object.keys(formats))]?.(...args) ?? '';
  if (!output) return console.log(text);
  await writeReport(context, output, text);
  console.log(json ? JSON.stringify({ output: resolve(output) }) : `Wrote ${resolve(output)}`);
}

function formatOf({ json, format, output = '' }: Options, known: string[]): string {
  if (json && format && format !== 'json')
    throw new UsageProblem(`--json and --format ${format} ask for different formats.`, 'Use only one of them.');
  const chosen = json ? 'json' : (format ?? formatsByExtension.get(extname(output).slice(1).toLowerCase()) ?? 'text');
  if (known.includes(chosen)) return chosen;
  const extensions = known.filter((name) => formatsByExtension.has(name)).map((name) => `.${name}`);
  throw new UsageProblem(
    `This command does not write the format ${chosen}, so ${output} was not written.`,
    `End the file's name with ${extensions.join(', ')}. A name such as report.txt gets plain text.`,
  );
}
