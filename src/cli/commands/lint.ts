import { exit } from '../../kit/problem.ts';
import { inert } from '../../kit/text.ts';
import { lint } from '../../wiring/lint.ts';
import type { Context } from '../context.ts';
import { exportReport } from '../export.ts';
import { lintFormats } from '../lint-formats.ts';
import { describeUnread, readManifestFiles } from '../manifest-files.ts';

export async function run(context: Context, paths: string[]): Promise<number> {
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
