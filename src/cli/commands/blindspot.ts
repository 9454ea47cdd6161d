import { resolve } from 'node:path';
import { blindspot } from '../../staging/blindspot/blindspot.ts';
import { looksLikeProduction, planExperiment } from '../../staging/blindspot/experiment.ts';
import { type ShadowFault, shadowFaults } from '../../staging/blindspot/faults.ts';
import { conclusionOf, proposedCheck, triedFaults } from '../../staging/blindspot/findings.ts';
import { htmlReport, markdownReport } from '../../staging/blindspot/report.ts';
import { restore } from '../../staging/blindspot/restore.ts';
import { connectToCluster, explainApiError } from '../../staging/connection.ts';
import { parseTarget } from '../../staging/targets.ts';
import { exit, Problem, UsageProblem } from '../../util/problem.ts';
import type { CommandContext, Options } from '../context.ts';
import { planOf, resultText } from '../output/blindspot.ts';
import { claimFile, writeReport } from '../output/files.ts';
import { printResult, prose } from '../output/print.ts';
import { progressFor } from '../output/spinner.ts';
import { confirmByTyping } from '../prompts/confirm.ts';
import { checkOptionsOf } from './shared/check-options.ts';

export async function run(context: CommandContext, target: string): Promise<number> {
  const { ttl = 120, gateTimeout = 100, gate: gates = [], report: reportFile, ...given } = context.options;
  const { namespace, name, port } = parseTarget(target);
  if (!name || port) throw new UsageProblem(`"${target}" does not name a single Service.`, 'Write NAMESPACE/SERVICE.');
  if (!given.context)
    throw new UsageProblem(
      'blindspot does not use the current context by default.',
      'Name the cluster with --context.',
    );
  const productionName = [given.context, namespace].find(looksLikeProduction);
  if (given.inPlace && productionName && !given.allowProduction)
    throw new UsageProblem(
      `"${productionName}" looks like production, and --in-place makes real requests fail.`,
      'Leave out --in-place to break only a shadow copy, or add --allow-production.',
    );
  const report = resolve(reportFile ?? `blindspot-${namespace}-${name}.md`);

  const options = {
    ...checkOptionsOf(given),
    inPlace: given.inPlace,
    ttl,
    gateTimeout,
    gates,
    faults: faultsOf(given),
  };
  const cluster = connectToCluster(given);
  const experiment = await planExperiment(cluster, { namespace, name }, options, given.dryRun).catch(explainApiError);
  const plan = planOf(experiment, options);
  const planText = prose(plan.map((step) => `- ${step}`).join('\n'));
  if (given.dryRun) {
    printResult(context, { dryRun: true, plan }, () => `${planText}\n\nThis was a dry run. Nothing was changed.`);
    return exit.ok;
  }
  await claimFile(context, report);
  if (given.inPlace && !given.yes) await confirmInPlace(context, planText, name);

  const progress = progressFor(context);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(signal, () =>
      progress
        .step('Interrupted: cleaning up', () => restore(connectToCluster(given), context.home, experiment.entry))
        .finally(() => process.exit(130)),
    );
  }
  const result = await blindspot(cluster, context.home, experiment, options, progress).catch(explainApiError);
  const { kubeconfig, probeImage, path, expectStatus, timeout, from, config } = given;
  const flags = {
    kubeconfig,
    context: given.context,
    path,
    'expect-status': expectStatus?.join(),
    timeout,
    from,
    config,
  };
  const proposed = proposedCheck(result, { ...flags, 'probe-image': probeImage });
  printResult(
    context,
    { ...result, conclusion: conclusionOf(result), proposed, report },
    () => `${resultText(result, proposed)}\nThe report is in ${report}`,
  );
  await writeReport(context, report, (/\.html?$/i.test(report) ? htmlReport : markdownReport)(result, proposed));
  if (result.gateNoticed === false) return exit.negative;
  const tried = triedFaults(result);
  const isInconclusive =
    tried.length === 0 || tried.some(({ lapse }) => lapse) || (result.broken && result.broken.check.status !== 'fail');
  return isInconclusive || (gates.length > 0 && result.gateNoticed === null) ? exit.environment : exit.ok;
}

function faultsOf({ shadowFaults: ids, inPlace }: Options): ShadowFault[] | undefined {
  if (!ids) return undefined;
  if (inPlace)
    throw new UsageProblem('The faults of the matrix are put only into shadows.', 'Leave out --in-place or --faults.');
  const known = shadowFaults.map(({ id }) => id);
  const wrong = ids.find((id) => id !== 'all' && !known.includes(id));
  if (wrong !== undefined)
    throw new UsageProblem(`There is no fault "${wrong}".`, `Give all, or some of: ${known.join(', ')}.`);
  return shadowFaults.filter(({ id }) => ids.includes('all') || ids.includes(id));
}

async function confirmInPlace({ terminal }: CommandContext, plan: string, name: string): Promise<void> {
  if (!terminal)
    throw new UsageProblem(
      '--in-place makes real requests fail, and there is no terminal to ask for confirmation.',
      'Read the plan with --dry-run, then add --yes.',
    );
  console.log(plan);
  if (!(await confirmByTyping(`To continue, type the Service's name (${name})`, name)))
    throw new Problem(
      "That is not the Service's name, so nothing was changed.",
      'Leave out --in-place to break only a shadow copy.',
      exit.negative,
    );
}
