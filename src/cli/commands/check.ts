import { exit } from '../../kit/problem.ts';
import { check } from '../../staging/check/check.ts';
import { explainRefusal, reach } from '../../staging/reach.ts';
import { parseOrigin, parseTarget } from '../../staging/targets.ts';
import { checkFormats } from '../check-formats.ts';
import type { Context } from '../context.ts';
import { exportReport, writeReport } from '../export.ts';
import { progressFor } from '../progress.ts';

export async function run(context: Context, names: string[]): Promise<number> {
  const { from, junit, wait, ...options } = context.options;
  const targets = names.map(parseTarget);
  const asked = {
    ...options,
    wait: wait === true ? 120 : wait,
    from: from === undefined ? undefined : parseOrigin(from),
  };
  const report = await check(reach(options), targets, asked, progressFor(context)).catch(explainRefusal);
  await exportReport(
    context,
    Object.fromEntries(Object.entries(checkFormats).map(([name, draw]) => [name, () => draw(report)])),
  );
  if (junit) await writeReport(junit, checkFormats.junit(report));
  return { pass: exit.ok, fail: exit.negative, unknown: exit.environment }[report.status];
}
