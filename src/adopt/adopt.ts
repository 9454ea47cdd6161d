import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Scenario } from '../api/scenario.ts';
import { type AdoptedApp, readAdopted } from '../catalogue/adopted/folder.ts';
import { pathOf, servicesIn, workloadsBehind } from '../catalogue/adopted/objects.ts';
import { commonParts, keptPlacements, type Placement, placementsOf, whyUnfit } from '../catalogue/adopted/scenarios.ts';
import { mapChecks, settingsName } from '../catalogue/adopted/settings.ts';
import { targetOf, targetsOf } from '../catalogue/adopted/targets.ts';
import { readTrials, type TrialResult, type Trials, writeTrials } from '../catalogue/adopted/trials.ts';
import { ApplyError } from '../drill/lifecycle/apply.ts';
import type { DrillOptions } from '../drill/lifecycle/options.ts';
import { startHealthy } from '../drill/lifecycle/start.ts';
import { isClusterFailure } from '../drill/plan/scenario-error.ts';
import { connectDrill, type RunningDrill } from '../drill/running.ts';
import { UnhealthyProblem } from '../drill/verify/healthy.ts';
import { verify } from '../drill/verify/verify.ts';
import { isWorkload } from '../kube/kinds.ts';
import { UsageProblem } from '../util/problem.ts';
import { counted } from '../util/text.ts';
import { type Blocked, readBlocked } from './blocked.ts';
import { learnChecks, learnStartSeconds } from './learn.ts';
import { inputsOf } from './prepare.ts';
import { updateSettings } from './settings-file.ts';
import { tryPlacement } from './trial.ts';

export interface Wanted {
  /** The ids of the faults to try. The default is all. */
  only?: string[];
  /** Stops when this many scenarios are kept. */
  limit?: number;
}

export interface Adopted {
  scenarios: string[];
  skipped: { fault: string; target: string; reason: string; untried?: true }[];
}

/** Learns what is not known yet about the app in this folder, and tries the faults that have not been tried on it. */
export async function adopt(
  folder: string,
  options: DrillOptions,
  { only, limit = Infinity }: Wanted,
  blocked: Blocked[],
): Promise<Adopted> {
  const { progress } = options;
  let drill = await learn(folder, options, blocked);
  const stored = readTrials(folder) as Trials;
  const inputs = inputsOf(folder);
  const results = stored.inputs === inputs ? stored.results : [];
  const save = () => writeTrials(folder, { ...stored, inputs, results });
  if (stored.results.length > 0)
    progress.note(
      results.length > 0
        ? `Continuing after ${counted(results.length, 'trial')}.`
        : 'The app or its checks have changed, so every fault is tried again.',
    );
  const app = { ...readAdopted(folder), results };

  const placements = inTurns(placementsOf(app).filter(({ fault }) => only?.includes(fault.id) ?? true));
  const unfit = new Map(placements.map((placement) => [placement, whyUnfit(app, placement)]));
  const resultOf = ({ fault, path }: Placement) =>
    results.find((each) => each.fault === fault.id && each.target === path);
  const fitting = placements.filter((placement) => !unfit.get(placement));
  const isEnough = () => fitting.filter((each) => resultOf(each)?.failing).length >= limit;
  let mend: (() => Promise<void>) | undefined;
  for (const [index, placement] of fitting.entries()) {
    if (resultOf(placement) || isEnough()) continue;
    await mend?.().catch(() => {
      progress.note('The app did not recover from the last fault, so it is deployed again.');
      drill = undefined;
    });
    const running =
      drill ?? (await watching(app, options, blocked, async () => requireSolved(await deploy(app, options))));
    drill = running;
    const title = `[${index + 1}/${fitting.length}] ${placement.fault.id} on ${placement.path}`;
    const tried = await progress.step(title, async (report) => {
      const found = await tryPlacement(running, app, placement);
      report(found.result.failing ? 'kept' : 'left out');
      return found;
    });
    if (tried.result.reason) progress.note(`  ${tried.result.reason}`);
    results.push({ fault: placement.fault.id, target: placement.path, ...tried.result } satisfies TrialResult);
    await save();
    mend = tried.mend;
  }
  await save();

  const skipped = placements.flatMap((placement) => {
    const result = resultOf(placement);
    const reason = unfit.get(placement) ?? (result ? result.reason : `It was not tried, because of --limit ${limit}.`);
    const untried = (!result && !unfit.get(placement)) || undefined;
    return reason ? { fault: placement.fault.id, target: placement.path, reason, untried } : [];
  });
  return { scenarios: keptPlacements(app).map(({ id }) => id), skipped: [...skipped, ...unreached(app)] };
}

/** Takes each fault once before any is taken again, and moves on to another target each time. */
function inTurns(placements: Placement[]): Placement[] {
  const faults = [...new Set(placements.map(({ fault }) => fault))];
  const turns = faults.flatMap((fault, position) => {
    const own = placements.filter((each) => each.fault === fault);
    return own.map((placement, index) => ({
      placement,
      turn: (index + own.length - (position % own.length)) % own.length,
    }));
  });
  return turns.sort((a, b) => a.turn - b.turn).map(({ placement }) => placement);
}

/** The workloads and Services in which no check would notice a fault. */
function unreached(app: AdoptedApp): Adopted['skipped'] {
  const reached = [...targetsOf(app, 'workload'), ...targetsOf(app, 'service')].map(({ path }) => path);
  const reasons = {
    workload: 'No Service that has a check selects its pods, so traffic cannot show an outage.',
    service: 'It has no check, or selects no workload of the app.',
  };
  return [...app.objects.filter(isWorkload), ...servicesIn(app.objects)]
    .filter((object) => !reached.includes(pathOf(object)))
    .map((object) => ({
      fault: '*',
      target: pathOf(object),
      reason: reasons[isWorkload(object) ? 'workload' : 'service'],
    }));
}

/** Fills in what faultdrill.yaml does not say yet. Returns the app if it had to be deployed for that. */
async function learn(folder: string, options: DrillOptions, blocked: Blocked[]): Promise<RunningDrill | undefined> {
  const app = readAdopted(folder);
  if (app.ports.length > 0 && app.startSeconds) return undefined;
  return watching(app, options, blocked, () => deployAndLearn(folder, app, options));
}

/** Adds what the app tries to reach during `work` to `blocked`. A fault may make it try more, so there must be none. */
async function watching<T>(
  app: AdoptedApp,
  { directory }: DrillOptions,
  blocked: Blocked[],
  work: () => Promise<T>,
): Promise<T> {
  const since = new Date();
  const note = async () => {
    const found = await readBlocked(directory, app.objects, since);
    blocked.push(...found.filter((each) => !blocked.some((known) => isDeepStrictEqual(known, each))));
  };
  const result = await work().catch(async (error: unknown) => {
    if (error instanceof UnhealthyProblem) await note();
    throw error;
  });
  await note();
  return result;
}

async function deployAndLearn(folder: string, app: AdoptedApp, options: DrillOptions): Promise<RunningDrill> {
  const file = join(folder, settingsName);
  const { context, probe, environment, plan } = await deploy(app, options);
  await options.progress.step('Learning what healthy means', async () => {
    if (!app.startSeconds) await updateSettings(file, { startSeconds: await learnStartSeconds(context) });
    if (app.ports.length > 0) return;
    await probe.awaitRouting();
    const { checks, unchecked } = await learnChecks(context);
    const remarks = unchecked.map((sentence) => `Not checked: ${sentence}`);
    if (checks.length === 0) throw new UnhealthyProblem(unchecked);
    for (const remark of remarks) options.progress.note(`- ${remark}`);
    await updateSettings(file, { checks: mapChecks(checks, app.shareable) }, remarks);
  });
  const scenario = healthyScenario(readAdopted(folder));
  return requireSolved(connectDrill(environment, { ...plan.params, scenario }));
}

function healthyScenario(app: AdoptedApp): Scenario {
  const [first] = servicesIn(app.objects).flatMap((service) =>
    workloadsBehind(service, app.objects).flatMap((workload) =>
      (service.spec.ports ?? []).map((port) => ({
        namespace: service.metadata.namespace ?? '',
        target: targetOf(workload, service, port),
      })),
    ),
  );
  if (!first)
    throw new UsageProblem(
      'No Service of the app has a port and selects one of its workloads, so no traffic could show an outage.',
      'Run `faultdrill lint` on the manifests. If the app has no Service, list a file with one under `add` in faultdrill.yaml.',
    );
  const story = () => 'Nothing is wrong.';
  return {
    ...commonParts(app, first),
    id: app.name,
    title: app.name,
    level: 'beginner',
    minutes: 1,
    topics: [],
    story,
    faults: [],
  };
}

function deploy(app: AdoptedApp, options: DrillOptions): Promise<RunningDrill> {
  const selection = { scenario: healthyScenario(app), choice: { scenario: app.name, seed: 0 } };
  return startHealthy(options, selection).catch((error: unknown) => {
    throw error instanceof ApplyError && !isClusterFailure(error.cause)
      ? new UnhealthyProblem([`Here ${error.message}`])
      : error;
  });
}

/** No fix could be accepted if the app as it is were not. */
async function requireSolved(drill: RunningDrill): Promise<RunningDrill> {
  const { status, checks } = await verify(drill);
  if (status === 'solved') return drill;
  const open = checks.filter(
    (check) =>
      check.status === 'fail' || (check.status === 'unknown' && (check.kind !== 'guard' || status === 'unknown')),
  );
  throw new UnhealthyProblem(open.map(({ id, evidence }) => `Check ${id}: ${evidence}`));
}
