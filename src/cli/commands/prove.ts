import { type Catalogue, openCatalogue, userFolders } from '../../catalogue/catalogue.ts';
import type { DrillOptions, ScenarioSelection } from '../../drill/lifecycle/options.ts';
import { prepareDirectory } from '../../drill/lifecycle/start.ts';
import { tearDown } from '../../drill/lifecycle/stop.ts';
import { fitsVersion, refuseIfNotShared, refuseOtherVersion, whyNotShared } from '../../drill/plan/requirements.ts';
import { providerFor } from '../../environment/provider.ts';
import { chooseMutations, chooseRuns, inShard } from '../../prove/choose.ts';
import { digestOfCode } from '../../prove/code.ts';
import { openJournal } from '../../prove/journal.ts';
import { mergeShards } from '../../prove/merge.ts';
import { type Proof, proofOf } from '../../prove/outcome.ts';
import { prove } from '../../prove/prove.ts';
import { digest } from '../../util/digest.ts';
import { exit, UsageProblem } from '../../util/problem.ts';
import { type Progress, silent } from '../../util/progress.ts';
import { counted } from '../../util/text.ts';
import type { CommandContext, Options } from '../context.ts';
import { debriefFormats } from '../output/debrief.ts';
import { writeReport } from '../output/files.ts';
import { printResult } from '../output/print.ts';
import { outcomeText, proofJunit, proofText } from '../output/prove.ts';
import { progressFor } from '../output/spinner.ts';
import { askToBorrow, keepNotes, unattendedDirectory } from './shared/borrow.ts';
import { artifactsFor, isShared, teamFor } from './shared/drill-options.ts';

export async function run(context: CommandContext, words: string[]): Promise<number> {
  const { merge, junit } = context.options;
  const proof = merge ? mergeShards(words) : await play(context, words);
  if (junit) await writeReport(context, junit, proofJunit(proof));
  // In a short proof, every line is still on the screen.
  printResult(context, proof, () => proofText(proof, Boolean(merge) || proof.trials.length > 40));
  if (proof.trials.some(({ scenarioError }) => scenarioError)) return exit.usage;
  if (!proof.ok) return exit.negative;
  return proof.refused > 0 ? exit.usage : exit.ok;
}

async function play(context: CommandContext, ids: string[]): Promise<Proof> {
  const { options, home } = context;
  const { seed = 0, share = 1, shareSeed = seed, shard, jobs = 1, resume, json, mutations } = options;
  const catalogue = await openCatalogue(options.scenarios);
  const wanted = selectionsOf(catalogue, ids, seed, options);
  const shared = isShared(options);
  for (const { scenario, choice } of wanted) {
    if (shared) refuseIfNotShared(scenario, choice.seed);
    if (ids.length > 0) refuseOtherVersion(scenario, options.kubernetes);
  }

  const progress = progressFor(context);
  const optionsWith = await workersFor(context, progress);
  const preparing = await optionsWith(progress);
  const kubernetes = await preparing[0]?.provider.check();
  const selections = wanted.filter(({ scenario }) => !kubernetes || fitsVersion(scenario, kubernetes));
  for (const { scenario } of wanted.filter((selection) => !selections.includes(selection))) {
    if (ids.length > 0 || selections.length === 0) refuseOtherVersion(scenario, kubernetes);
    progress.note(`Skipping ${scenario.id}, which does not support Kubernetes ${kubernetes}.`);
  }
  // If this machine cannot run a cluster, the command fails once here, instead of in every trial.
  await Promise.all(preparing.map(prepareDirectory));

  const all = mutations
    ? chooseMutations(selections, mutations, seed, ids.length === 0)
    : chooseRuns(selections, { fraction: share, seed: shareSeed }, shared);
  const parts = shard ? inShard(all, shard) : all;
  const chosen = digest(
    JSON.stringify(all.map(({ selection: { choice }, runs }) => [choice.scenario, choice.drawn, runs])),
  );
  const code = digestOfCode(catalogue.own.length > 0 ? userFolders(options.scenarios) : []);
  const journal = openJournal(home, [code, kubernetes, options.supply, options.context]);
  console.error(
    `Proving ${counted(parts.length, 'scenario')} in ${counted(parts.flatMap(({ runs }) => runs.flat()).length, 'trial')} with seed ${seed} on ${counted(jobs, shared ? 'namespace' : 'cluster')}…`,
  );
  const workers = await optionsWith({ ...silent, note: progress.note });
  const outcomes = await prove(
    parts,
    workers,
    { journal, resumes: resume },
    {
      formats: debriefFormats,
      onResume: ({ length }) =>
        console.error(
          length > 0
            ? `${counted(length, 'trial')} passed earlier, and will not be played again.`
            : 'No trial has passed earlier with this code and these settings, so the proof starts from the beginning.',
        ),
      onOutcome: (outcome) => (json ? console.error : console.log)(outcomeText(outcome)),
    },
  );
  // The first cluster is kept, so that the next run starts quickly.
  await tearDown(home, workers.map(({ directory }) => directory).slice(shared ? 0 : 1), silent);
  const refused = ids.length === 0 ? catalogue.refused.length : 0;
  return proofOf({ code, chosen, seed, kubernetes, refused }, outcomes, shard);
}

/** Each job has its own drill directory, so that `prove` does not disturb a drill that is being played. */
async function workersFor(
  context: CommandContext,
  setupProgress: Progress,
): Promise<(progress: Progress) => Promise<DrillOptions[]>> {
  const { drill = 'prove', jobs = 1 } = context.options;
  const sources = Array.from({ length: jobs }, (_job, index) => {
    const directory = unattendedDirectory(context, index === 0 ? drill : `${drill}-${index + 1}`);
    return { directory, team: teamFor(context.options, directory, setupProgress) };
  });
  for (const { directory } of sources) await askToBorrow(context, directory);
  for (const { directory } of sources) await keepNotes(directory);
  const artifacts = artifactsFor({ ...context, directory: sources[0]?.directory ?? context.directory }, setupProgress);
  return (progress) =>
    Promise.all(
      sources.map(async ({ directory, team }) => ({
        directory,
        progress,
        kubernetes: context.options.kubernetes,
        provider: await providerFor({ directory, progress, team, artifacts, trustCluster: true }),
      })),
    );
}

/** Selects what to prove. With no ids, it selects the user's scenarios if there are any, or else the built-in ones. */
function selectionsOf(catalogue: Catalogue, ids: string[], seed: number, options: Options): ScenarioSelection[] {
  const { faults, pool, sample = 6, shard = { index: 1, count: 1 } } = options;
  const shared = Boolean(options.context);
  const hasUserScenarios = catalogue.own.length + catalogue.refused.length > 0;
  const defaults = hasUserScenarios ? catalogue.own.map(({ scenario }) => scenario) : catalogue.all;
  const wanted =
    ids.length > 0 ? ids : defaults.filter((each) => !shared || !whyNotShared(each, seed)).map(({ id }) => id);
  if (wanted.length === 0) throw new UsageProblem('No scenario is left to prove.', 'Fix the files named above.');
  const all = wanted.flatMap((scenario) => {
    if (!catalogue.isMystery(scenario)) return catalogue.select({ scenario, seed });
    return Array.from({ length: sample }, (_each, index) =>
      catalogue.select({ scenario, seed: seed + index, faults: faults ?? 2 + (index % 3), shared, pool }),
    );
  });
  if (shard.index > all.length)
    throw new UsageProblem(
      `Shard ${shard.index} of ${shard.count} has no scenario.`,
      `Use at most ${all.length} shards.`,
    );
  return all;
}
