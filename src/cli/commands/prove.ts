import { join } from 'node:path';
import { slotOf } from '../../cluster/home.ts';
import { nowhere, planOf } from '../../drill/plan.ts';
import { prepareSlot } from '../../drill/start.ts';
import { tearDown } from '../../drill/stop.ts';
import { refuseUnfit, unfitToShare } from '../../drill/tenant.ts';
import type { Venue } from '../../drill/venue.ts';
import { fitsVersion, refuseOtherVersion } from '../../drill/version-range.ts';
import { exit, Problem } from '../../kit/problem.ts';
import { silent } from '../../kit/progress.ts';
import { counted, inert } from '../../kit/text.ts';
import { type Outcome, prove, type Subject } from '../../prove/prove.ts';
import { type Catalogue, openCatalogue } from '../catalogue.ts';
import type { Context, Options } from '../context.ts';
import { answer, paint } from '../print.ts';
import { isShared, venueFor } from '../venue.ts';

export async function run(context: Context, ids: string[]): Promise<number> {
  const { drill = 'prove', seed = 0, share = 1, shareSeed = seed, jobs = 1, json } = context.options;
  const catalogue = await openCatalogue(context.options);
  const wanted = subjectsOf(catalogue, ids, seed, context.options);

  const shared = isShared(context.options);
  if (shared) for (const { scenario, choice } of wanted) refuseUnfit(planOf(scenario, choice.seed, nowhere));

  // Clusters of its own, so that a drill in progress is never disturbed.
  const names = Array.from({ length: jobs }, (_job, index) => (index === 0 ? drill : `${drill}-${index + 1}`));
  const slots = names
    .map((name) => slotOf(context.home, name))
    .map((slot) => ({ ...slot, history: join(slot.folder, 'history'), unattended: true }));
  const { stock, progress } = venueFor({ ...context, slot: slots[0] ?? context.slot });
  const venues = slots.map(
    (slot): Venue => ({
      ...venueFor({ ...context, slot }),
      stock,
      proving: true,
      withToolbox: catalogue.own.length > 0,
      progress: { ...silent, note: progress.note },
    }),
  );
  if (ids.length > 0) for (const { scenario } of wanted) refuseOtherVersion(scenario, context.options.kubernetes);
  const { kubernetes } = (await venues[0]?.tenancy?.()) ?? (await stock());
  const subjects = wanted.filter(({ scenario }) => !kubernetes || fitsVersion(scenario, kubernetes));
  for (const { scenario } of wanted.filter((subject) => !subjects.includes(subject))) {
    if (ids.length > 0 || subjects.length === 0) refuseOtherVersion(scenario, kubernetes);
    progress.note(`Leaving out ${scenario.id}, which does not fit Kubernetes ${kubernetes}.`);
  }

  // A machine that cannot run a cluster is no finding about a scenario, so it fails here, once.
  await Promise.all(venues.map((venue) => venue.tenancy?.() ?? prepareSlot({ ...venue, progress })));
  console.error(
    `Proving ${counted(subjects.length, 'scenario')} with seed ${seed} on ${counted(jobs, shared ? 'namespace' : 'cluster')}…`,
  );
  const outcomes = await prove(subjects, venues, { fraction: share, seed: shareSeed }, (outcome) =>
    (json ? console.error : console.log)(lineOf(outcome)),
  );
  // The first cluster is kept, so that an author's next run starts at once.
  await tearDown(context.home, slots.slice(shared ? 0 : 1), silent);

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
  answer(context, summary, () => `\n${tally}\nprove: ${outcomes.length - failed} passed, ${failed} failed`);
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
      : usual.filter((each) => !context || !unfitToShare(planOf(each, seed, nowhere))).map(({ id }) => id);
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
