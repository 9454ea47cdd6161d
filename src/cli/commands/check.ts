import { rightsIn } from '../../kube/rights.ts';
import { check, exitStatusOf } from '../../staging/check/check.ts';
import { readingSockets } from '../../staging/check/deep.ts';
import type { CheckOptions } from '../../staging/check/options.ts';
import { jobProber } from '../../staging/check/prober.ts';
import type { CheckReport } from '../../staging/check/result.ts';
import { sweep } from '../../staging/check/select.ts';
import { type ClusterConnection, connectToCluster, explainApiError } from '../../staging/connection.ts';
import { rejectLabelsThatAttractTraffic, requireRights, rightsToCheck } from '../../staging/preflight.ts';
import { type NamedService, parseTarget } from '../../staging/targets.ts';
import { messageOf, UsageProblem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { checkFormats, junitOfError } from '../output/check.ts';
import { exportReport } from '../output/export.ts';
import { writeReport } from '../output/files.ts';
import { progressFor } from '../output/spinner.ts';
import { checkOptionsOf } from './shared/check-options.ts';

export async function run(context: CommandContext, names: string[]): Promise<number> {
  const { junit, allowUnknown } = context.options;
  const report = await checkNamed(context, names)
    .catch(explainApiError)
    .catch(async (error: unknown) => {
      // A pipeline that finds no file shows no cause.
      if (junit) await writeReport(context, junit, junitOfError(messageOf(error))).catch(() => {});
      throw error;
    });
  if (junit) await writeReport(context, junit, checkFormats.junit(report, allowUnknown));
  await exportReport(context, checkFormats, report, allowUnknown);
  return exitStatusOf(report, { allowUnknown });
}

async function checkNamed(context: CommandContext, names: string[]): Promise<CheckReport> {
  const { allNamespaces = false, deep } = context.options;
  if (allNamespaces === names.length > 0)
    throw new UsageProblem(
      allNamespaces ? '-A checks every namespace, so it takes no name.' : 'check needs to know what to check.',
      'Write NAMESPACE/SERVICE, NAMESPACE, or -A.',
    );
  const [named, options] = [names.map(parseTarget), checkOptionsOf(context.options)];
  const cluster = connectToCluster(context.options);
  const targets = allNamespaces ? await everyNamespace(cluster, options) : named;
  const namespaces = [...new Set(targets.map(({ namespace }) => namespace))];
  // This comes before the spinner, which would hide the prompt of a credential plugin.
  await requireRights(cluster, rightsToCheck(namespaces, options.from));
  await rejectLabelsThatAttractTraffic(cluster, namespaces, options.from);
  const progress = progressFor(context);
  return progress.step('Sending requests', () =>
    check(cluster, jobProber(cluster, options), targets, options, deep ? readingSockets(cluster, progress) : undefined),
  );
}

async function everyNamespace(cluster: ClusterConnection, options: CheckOptions): Promise<NamedService[]> {
  await requireRights(cluster, rightsIn(undefined, { list: 'services' }));
  const namespaces = new Set((await sweep(cluster, undefined, options)).map(({ namespace }) => namespace));
  if (namespaces.size > 0) return [...namespaces].map((namespace) => ({ namespace }));
  throw new UsageProblem('--selector and --exclude leave no Service.', 'Check them, and the context.');
}
