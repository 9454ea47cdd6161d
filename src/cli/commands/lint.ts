import { readApps } from '../../staging/lint/input/apps.ts';
import { describeUnread } from '../../staging/lint/input/files.ts';
import { lint } from '../../staging/lint/lint.ts';
import { exit } from '../../util/problem.ts';
import { escapeControls } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';
import { exportReport } from '../output/export.ts';
import { lintFormats } from '../output/lint.ts';

export async function run(context: CommandContext, paths: string[]): Promise<number> {
  const { apps, unread } = await readApps(paths, { ...context.options, home: context.home });
  const report = { findings: lint(...apps), unread, objects: new Set(apps.flat()).size };
  for (const each of unread) console.error(escapeControls(`faultdrill: ${describeUnread(each)}`));
  await exportReport(context, lintFormats, report);
  if (unread.length > 0) return exit.usage;
  return report.findings.some(({ severity }) => severity === 'error' || context.options.strict)
    ? exit.negative
    : exit.ok;
}
