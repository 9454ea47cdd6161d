import { join } from 'node:path';
import { type Catalogue, openCatalogue } from '../../catalogue/catalogue.ts';
import { drillDirectory } from '../../cluster/home.ts';
import type { DrillOptions } from '../../drill/lifecycle/options.ts';
import { prepareSlot } from '../../drill/lifecycle/start.ts';
import { tearDown } from '../../drill/lifecycle/stop.ts';
import { refuseUnfit, unfitToShare } from '../../drill/plan/namespace.ts';
import { placeholderLocation, planOf } from '../../drill/plan/plan.ts';
import { fitsVersion, refuseOtherVersion } from '../../drill/plan/version-range.ts';
import { type Outcome, prove, type Subject } from '../../prove/prove.ts';
import { exit, Problem } from '../../util/problem.ts';
import { silent } from '../../util/progress.ts';
import { counted, inert } from '../../util/text.ts';
import type { CommandContext, Options } from '../context.ts';
import { paint, printResult } from '../output/print.ts';
import { isShared, venueFor } from './shared/drill-options.ts';

export async function run(context: CommandContext, ids: string[]): Promise<number> {
  const { drill = 'prove', seed = 0, share = 1, shareSeed = seed, jobs = 1, json } = context.options;
  const catalogue = await openCatalogue(context.options);
  const wanted = subjectsOf(catalogue, ids, seed, context.options);

  const shared = isShared(context.options);
  if (shared)
    for (const { scenario, choice } of wanted) refuseUnfit(planOf(scenario, choice.seed, placeholderLocation));

  // Clusters of its own, so that a drill in progress is never disturbed.
  const names = Array.from({ length: jobs }, (_job, index) => (index === 0 ? drill : `${drill}-${index + 1}`));
  const directories = names
    .map((name) => drillDirectory(context.home, name))
    .map((directory) => ({ ...directory, history: join(directory.path, 'history'), unattended: true }));
  const { artifacts, progress } = venueFor({ ...context, directory: directories[0] ?? context.directory });
  const venues = directories.map(
    (directory): DrillOptions => ({
      ...venueFor({ ...context, directory }),
      artifacts,
      proving: true,
      withToolbox: catalogue.own.length > 0,
      progress: { ...silent, note: progress.note },
    }),
  );
  if (ids.length > 0) for (const { scenario } of wanted) refuseOtherVersion(scenario, context.options.kubernetes);
  const { kubernetes } = (await venues[0]?.teamNamespace?.()) ?? (await artifacts());
  const subjects = wanted.filter(({ scenario }) => !kubernetes || fitsVersion(scenario, kubernetes));
  for (const { scenario } of wanted.filter((subject) => !subjects.includes(subject))) {
    if (ids.length > 0 || subjects.length === 0) refuseOtherVersion(scenario, kubernetes);
    progress.note(`Leaving out ${scenario.id}, which does not fit Kubernetes ${kubernetes}.`);
  }

  // A machine that cannot run a cluster is no finding about a scenario, so it fails here, once.
  await Promise.all(venues.map((venue) => venue.teamNamespace?.() ?? prepareSlot({ ...venue, progress })));
  console.error(
    `Proving ${counted(subjects.length, 'scenario')} with seed ${seed} on ${counted(jobs, shared ? 'namespace' : 'cluster')}…`,
  );
  const outcomes = await prove(subjects, venues, { fraction: share, seed: shareSeed }, (outcome) =>
    (json ? console.error : console.log)(lineOf(outcome)),
  );
  // The first cluster is kept, so that an author's next run starts at once.
  await tearDown(context.home, directories.slice(shared ? 0 : 1), silent);

  const passed = (...kinds: Outcome['kind'][]) => outcomes.filter(({ ok, kind }) => ok && kinds.includes(kind)).length;
  const failed = outcomes.filter(({ ok }) => !ok).length;
  const summary = {
    ok: failed === 0,
    seed,
    kubernetes,
    fixesAccepted: passed('walk', 'fix'),
    shortcutsRefused: passed('shortcut'),
    trials: outcomes,
  };
  const tally = `${counted(summary.fixesAccepted, 'fix', 'fixes')} accepted, ${counted(summary.shortcutsRefused, 'shortcut')} refused`;
  printResult(context, summary, () => `\n${tally}\nprove: ${outcomes.length - failed} passed, ${failed} failed`);
  if (failed > 0) return exit.negative;
  return ids.length === 0 && catalogue.refused.length > 0 ? exit.usage : exit.ok;
}

/** With no names: the user's own scenarios if a folder is given, and otherwise the built-in ones. */
function subjectsOf(
  catalogue: Catalogue,
  ids: string[],
  seed: number,
  { faults, sample = 6, context }: Options,
): Subject[] {
  const hasOwn = catalogue.own.length + catalogue.refused.length > 0;
  const usual = hasOwn ? catalogue.own.map(({ scenario }) => scenario) : catalogue.all;
  const wanted =
    ids.length > 0
      ? ids
      : usual.filter((each) => !context || !unfitToShare(planOf(each, seed, placeholderLocation))).map(({ id }) => id);
  if (wanted.length === 0)
    throw new Problem('No scenario is left to prove.', 'Mend the files named above.', exit.usage);
  return wanted.flatMap((id) => {
    if (id !== 'mystery') return catalogue.choose(id, seed);
    return Array.from({ length: sample }, (_each, index) =>
      catalogue.choose(id, seed + index, faults ?? 2 + (index % 3), Boolean(context)),
    );
  });
}

function lineOf({ ok, scenario, seed, faults, kind, title, seconds, problem }: Outcome): string {
  const name = scenario === 'mystery' ? `mystery ${seed} (${faults.join(' + ')})` : scenario;
  const line = `${ok ? paint('green', 'ok  ') : paint('red', 'FAIL')} ${name} [${kind}] ${inert(title)} (${seconds} s)`;
  return problem ? `${line}\n${inert(problem).replace(/^/gm, '       ')}` : line;
}
