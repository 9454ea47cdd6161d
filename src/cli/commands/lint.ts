import { describeUnread, readManifestFiles } from '../../staging/lint/files.ts';
import { lint } from '../../staging/lint/lint.ts';
import { exit } from '../../util/problem.ts';
import { inert } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';
import { exportReport } from '../output/export.ts';
import { lintFormats } from '../output/lint.ts';

export async function run(context: CommandContext, paths: string[]): Promise<number> {
  const { items, unread } = await readManifestFiles(paths);
  const linted = { findings: lint(items), unread, objects: items.length };
  for (const each of unread) console.error(inert(`faultdrill: ${describeUnread(each)}`));
  await exportReport(
    context,
    Object.fromEntries(Object.entries(lintFormats).map(([name, draw]) => [name, () => draw(linted)])),
  );
  if (unread.length > 0) return exit.usage;
  return linted.findings.some(({ severity }) => severity === 'error' || context.options.strict)
    ? exit.negative
    : exit.ok;
}
