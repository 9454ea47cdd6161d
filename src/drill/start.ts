import { auditLength } from '../cluster/audit.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { createCluster, recreatePlain } from '../cluster/create.ts';
import { cleanCluster } from '../cluster/ensure.ts';
import { PullProblem } from '../cluster/host/pull.ts';
import { fetchImages } from '../cluster/images.ts';
import { locked } from '../cluster/lock.ts';
import type { Stock } from '../cluster/supply.ts';
import { exit, Problem, summaryOf } from '../kit/problem.ts';
import type { Scenario } from '../kit/scenario.ts';
import { probeNamespace } from '../probe/probe.ts';
import { briefingOf } from './briefing.ts';
import { confirmOutage } from './confirm.ts';
import { beginLog, currentDrill, lockOf, noDrill, unendedLog } from './current.ts';
import { addedFaults, answerOf, type Choice } from './events.ts';
import { type Cast, equipPlayer, furnishCluster, furnishNamespace, ProbeProblem } from './furnish.ts';
import { harvest } from './harvest.ts';
import { imagesFor } from './images.ts';
import type { DrillLog } from './log.ts';
import { mendInPlace } from './mend.ts';
import { nowhere, planOf } from './plan.ts';
import { openStage, type Stage } from './stage.ts';
import { endDrill, vacate } from './stop.ts';
import { entryIn, refuseUnfit } from './tenant.ts';
import type { Venue } from './venue.ts';
import { refuseOtherVersion } from './version-range.ts';

/** Ends any drill in the slot and starts this one. It returns once the outage is confirmed. */
export function startDrill(venue: Venue, scenario: Scenario, choice: Choice): Promise<Stage> {
  return locked(lockOf(venue.slot), 'starting a drill', 0, async () => {
    const kubernetes = await makeWay(venue, scenario, choice.seed);
    const log = await beginLog(venue.slot, { ...choice, kubernetes, title: scenario.title, minutes: scenario.minutes });
    return announce(await setUp(venue, { scenario, seed: choice.seed }), log);
  });
}

/** Breaks the same drill afresh. Its log goes on, so hints stay taken. */
export function resetDrill(venue: Venue, scenario: Scenario): Promise<Stage> {
  return locked(lockOf(venue.slot), 'resetting the drill', 0, async () => {
    const log = unendedLog(venue.slot);
    if (!log) throw noDrill(venue.slot);
    await harvest(venue.slot);
    const mended = await breakInPlace(venue, scenario).catch(() => undefined);
    if (mended) return announce(mended, log);
    await (venue.tenancy ?? venue.stock)();
    log.append({ type: 'reset' });
    return announce(await setUp(venue, { scenario, seed: log.read()[0].seed }), log);
  });
}

/** Deploys the scenario's app with no fault in it. This is no drill, and has no log. */
export function startHealthy(venue: Venue, scenario: Scenario, seed: number): Promise<Stage> {
  return locked(lockOf(venue.slot), 'proving a scenario', 0, async () => {
    await makeWay(venue, scenario, seed);
    return setUp(venue, { scenario, seed, healthy: true });
  });
}

/** Gets every tool and image, and a cluster, so that no later start needs a network. A running drill is left alone. */
export function prepareSlot({ slot, stock: getStock, progress }: Venue): Promise<Stock> {
  return locked(lockOf(slot), 'setting up', 0, async () => {
    const stock = await getStock();
    await fetchImages(Object.values(stock.images));
    if (!unendedLog(slot)) await cleanCluster(slot, stock, probeNamespace, progress);
    return stock;
  });
}

/** The last drill is ended only once it is known that the next can be housed. Returns the Kubernetes version. */
async function makeWay(venue: Venue, scenario: Scenario, seed: number): Promise<string | undefined> {
  const { slot, progress, stock, tenancy } = venue;
  refuseOtherVersion(scenario, venue.kubernetes);
  if (tenancy) refuseUnfit(planOf(scenario, seed, nowhere));
  const next = await tenancy?.();
  const { kubernetes } = next ?? (await stock());
  refuseOtherVersion(scenario, kubernetes);
  if (!next) await fetchImages(imagesFor(await stock(), scenario, seed, venue.withToolbox));
  await endDrill(slot);
  await vacate(slot, progress, next);
  return kubernetes;
}

async function setUp(venue: Venue, cast: Cast): Promise<Stage> {
  const { slot, progress } = venue;
  const playOn = async (furnish: () => Promise<Stage>) => {
    const stage = await progress.step('Deploying the app', furnish);
    if (!cast.healthy) await progress.step('Confirming the outage', () => confirmOutage(stage));
    return stage;
  };
  const tenancy = await venue.tenancy?.();
  if (tenancy) return playOn(() => furnishNamespace(venue, tenancy, cast));

  const stock = await venue.stock();
  const playOnCluster = (cluster: Cluster, reused: boolean): Promise<Stage> =>
    playOn(() => furnishCluster(venue, cluster, stock, cast)).catch(async (error: unknown) => {
      // A player can damage a node in ways that no survey sees.
      const isTheAuthors = error instanceof Problem && error.status === exit.usage;
      if (reused && !venue.proving && !isTheAuthors && !(error instanceof PullProblem)) {
        progress.note(`Replacing the cluster, which does not behave as a new one would. ${summaryOf(error)}`);
        return playOnCluster(await createCluster(slot, stock, progress), false);
      }
      if (!(error instanceof ProbeProblem) || cluster.plain) throw error;
      return playOnCluster(await recreatePlain(slot, stock, progress, summaryOf(error)), false);
    });
  const { cluster, reused } = await cleanCluster(slot, stock, probeNamespace, progress);
  return playOnCluster(cluster, reused);
}

/** The quick way to reset. Whatever goes wrong with it, the thorough way follows. */
async function breakInPlace({ slot, progress, desk }: Venue, scenario: Scenario): Promise<Stage | undefined> {
  const current = currentDrill(slot);
  const stage = await openStage(current, scenario, desk);
  if (
    addedFaults(current.events).length > 0 ||
    !(await mendInPlace(stage, () => current.log.append({ type: 'reset' })))
  )
    return undefined;
  await progress.step('Confirming the outage', () =>
    Promise.all([equipPlayer(stage), stage.probe.ensure().then(() => confirmOutage(stage))]),
  );
  return stage;
}

async function announce(stage: Stage, log: DrillLog): Promise<Stage> {
  const { plan, scene, site } = stage;
  log.append({
    type: 'ready',
    namespace: scene.namespace,
    images: scene.images,
    url: entryIn(plan.objects) ? scene.url : null,
    workspace: plan.app.repository ? scene.workspace : null,
    briefing: briefingOf(plan),
    answers: plan.faults.map(answerOf),
    audited: site.cluster ? await auditLength(site.node) : null,
  });
  return stage;
}
