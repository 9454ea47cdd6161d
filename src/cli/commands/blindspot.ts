import { accessSync, constants } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { blindspot, looksLikeProduction, planExperiment } from '../../staging/blindspot/blindspot.ts';
import { restore } from '../../staging/blindspot/restore.ts';
import { connectToCluster, explainApiError } from '../../staging/connection.ts';
import { parseOrigin, parseTarget } from '../../staging/targets.ts';
import { exit, Problem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { conclusionOf, planOf, resultMarkdown, resultText } from '../output/blindspot.ts';
import { writeReport } from '../output/export.ts';
import { printResult, prose } from '../output/print.ts';
import { progressFor } from '../output/spinner.ts';
import { confirmByTyping } from '../prompts/confirm.ts';

const usageError = (what: string, next: string): Problem => new Problem(what, next, exit.usage);

export async function run(context: CommandContext, target: string): Promise<number> {
  const { from, ttl = 120, gateTimeout = 100, report: reportFile, ...given } = context.options;
  const { namespace, name, port } = parseTarget(target);
  if (!name || port) throw usageError(`"${target}" does not name a single Service.`, 'Write NAMESPACE/SERVICE.');
  if (!given.context)
    throw usageError('blindspot does not use the current context by default.', 'Name the cluster with --context.');
  const productionName = [given.context, namespace].find(looksLikeProduction);
  if (given.inPlace && productionName && !given.allowProduction)
    throw usageError(
      `"${productionName}" looks like production, and --in-place makes real requests fail.`,
      'Leave out --in-place to break only a shadow copy, or add --allow-production.',
    );
  const report = resolve(reportFile ?? `blindspot-${namespace}-${name}.md`);

  const options = { ...given, ttl, gateTimeout, from: from === undefined ? undefined : parseOrigin(from) };
  const cluster = connectToCluster(given);
  const experiment = await planExperiment(cluster, namespace, name, options).catch(explainApiError);
  const plan = planOf(experiment, options);
  const planText = prose(plan.map((step) => `- ${step}`).join('\n'));
  if (given.dryRun) {
    printResult(context, { dryRun: true, plan }, () => `${planText}\n\nThis was a dry run. Nothing was changed.`);
    return exit.ok;
  }
  accessSync(dirname(report), constants.W_OK);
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
  printResult(
    context,
    { ...result, conclusion: conclusionOf(result), report },
    () => `${resultText(result)}\nThe report is in ${report}`,
  );
  await writeReport(report, resultMarkdown(result));
  if (result.lapse || result.broken.check.status !== 'fail' || (given.gate && result.gateNoticed === null))
    return exit.environment;
  return result.gateNoticed === false ? exit.negative : exit.ok;
}

async function confirmInPlace({ terminal }: CommandContext, plan: string, name: string): Promise<void> {
  if (!terminal)
    throw usageError(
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
