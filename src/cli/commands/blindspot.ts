import { accessSync, constants } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { blindspot, design, looksLikeProduction } from '../../staging/blindspot/blindspot.ts';
import { restore } from '../../staging/blindspot/restore.ts';
import { explainRefusal, reach } from '../../staging/reach.ts';
import { parseOrigin, parseTarget } from '../../staging/targets.ts';
import { exit, Problem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { conclusionOf, findingsMarkdown, findingsText, planOf } from '../output/blindspot.ts';
import { writeReport } from '../output/export.ts';
import { printResult, prose } from '../output/print.ts';
import { progressFor } from '../output/progress.ts';

const refusal = (what: string, next: string): Problem => new Problem(what, next, exit.usage);

export async function run(context: CommandContext, target: string): Promise<number> {
  const { from, ttl = 120, gateTimeout = 100, report: reportFile, ...given } = context.options;
  const { namespace, name, port } = parseTarget(target);
  if (!name || port) throw refusal(`"${target}" does not name one Service.`, 'Write NAMESPACE/SERVICE.');
  if (!given.context) throw refusal('blindspot does not guess which cluster is meant.', 'Name it with --context.');
  const suspect = [given.context, namespace].find(looksLikeProduction);
  if (given.inPlace && suspect && !given.allowProduction)
    throw refusal(
      `"${suspect}" looks like production, and --in-place fails real requests.`,
      'Leave out --in-place to break only a shadow copy, or add --allow-production.',
    );
  const report = resolve(reportFile ?? `blindspot-${namespace}-${name}.md`);

  const options = { ...given, ttl, gateTimeout, from: from === undefined ? undefined : parseOrigin(from) };
  const staging = reach(given);
  const experiment = await design(staging, namespace, name, options).catch(explainRefusal);
  const plan = planOf(experiment, options);
  const planText = prose(plan.map((step) => `- ${step}`).join('\n'));
  if (given.dryRun) {
    printResult(context, { dryRun: true, plan }, () => `${planText}\n\nThis was a dry run. Nothing was changed.`);
    return exit.ok;
  }
  accessSync(dirname(report), constants.W_OK);
  if (given.inPlace && !given.yes) await confirm(context, planText, name);

  const progress = progressFor(context);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(signal, () =>
      progress
        .step('Interrupted: putting everything back', () => restore(reach(given), context.home, experiment.entry))
        .finally(() => process.exit(130)),
    );
  }
  const findings = await blindspot(staging, context.home, experiment, options, progress).catch(explainRefusal);
  printResult(
    context,
    { ...findings, conclusion: conclusionOf(findings), report },
    () => `${findingsText(findings)}\nThe report is in ${report}`,
  );
  await writeReport(report, findingsMarkdown(findings));
  if (findings.lapse || findings.broken.check.status !== 'fail' || (given.gate && findings.gateNoticed === null))
    return exit.environment;
  return findings.gateNoticed === false ? exit.negative : exit.ok;
}

async function confirm({ terminal }: CommandContext, plan: string, name: string): Promise<void> {
  if (!terminal)
    throw refusal(
      '--in-place fails real requests, and there is no terminal to ask on.',
      'Read the plan with --dry-run, then add --yes.',
    );
  console.log(plan);
  const { text } = await import('@clack/prompts');
  const typed = await text({ message: `To go ahead, type the Service's name (${name})` });
  if (typed !== name)
    throw new Problem(
      'That is not its name, so nothing was changed.',
      'Leave out --in-place to break only a shadow copy.',
      exit.negative,
    );
}
