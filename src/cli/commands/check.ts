import { check } from '../../staging/check/check.ts';
import { connectToCluster, explainApiError } from '../../staging/connection.ts';
import { parseOrigin, parseTarget } from '../../staging/targets.ts';
import { exit } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { checkFormats } from '../output/check.ts';
import { exportReport, writeReport } from '../output/export.ts';
import { progressFor } from '../output/spinner.ts';

export async function run(context: CommandContext, names: string[]): Promise<number> {
  const { from, junit, wait, ...options } = context.options;
  const targets = names.map(parseTarget);
  const checkOptions = {
    ...options,
    wait: wait === true ? 120 : wait,
    from: from === undefined ? undefined : parseOrigin(from),
  };
  const report = await check(connectToCluster(options), targets, checkOptions, progressFor(context)).catch(
    explainApiError,
  );
  await exportReport(
    context,
    Object.fromEntries(Object.entries(checkFormats).map(([name, render]) => [name, () => render(report)])),
  );
  if (junit) await writeReport(junit, checkFormats.junit(report));
  return { pass: exit.ok, fail: exit.negative, unknown: exit.environment }[report.status];
}
