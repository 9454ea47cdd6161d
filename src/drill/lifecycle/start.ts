import type { Scenario } from '../../api/scenario.ts';
import { auditLength } from '../../cluster/audit.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import { createCluster, recreatePlain } from '../../cluster/create/create.ts';
import { cleanCluster } from '../../cluster/create/reuse.ts';
import { fetchImages } from '../../cluster/images/images.ts';
import { PullProblem } from '../../cluster/supplies/host/pull.ts';
import type { Artifacts } from '../../cluster/supplies/supply.ts';
import { probeNamespace } from '../../probe/probe.ts';
import { locked } from '../../util/lock.ts';
import { exit, Problem, summaryOf } from '../../util/problem.ts';
import { briefingOf } from '../plan/briefing.ts';
import { imagesFor } from '../plan/images.ts';
import { entryIn, refuseUnfit } from '../plan/namespace.ts';
import { placeholderLocation, planOf } from '../plan/plan.ts';
import { refuseOtherVersion } from '../plan/version-range.ts';
import { openStage, type RunningDrill } from '../running.ts';
import { beginLog, currentDrill, lockOf, noDrill, openLog } from '../store/current.ts';
import { addedFaults, type Choice, faultRecordOf } from '../store/events.ts';
import type { DrillLog } from '../store/log.ts';
import { confirmOutage } from '../verify/confirm.ts';
import { collectAudit } from './collect-audit.ts';
import { type Cast, equipPlayer, furnishCluster, furnishNamespace, ProbeProblem } from './deploy.ts';
import { mendInPlace } from './fast-reset.ts';
import type { DrillOptions } from './options.ts';
import { endDrill, vacate } from './stop.ts';

/** Ends any drill in the slot and starts this one. It returns once the outage is confirmed. */
export function startDrill(venue: DrillOptions, scenario: Scenario, choice: Choice): Promise<RunningDrill> {
  return locked(lockOf(venue.directory), 'starting a drill', 0, async () => {
    const kubernetes = await makeWay(venue, scenario, choice.seed);
    const log = await beginLog(venue.directory, {
      ...choice,
      kubernetes,
      title: scenario.title,
      minutes: scenario.minutes,
    });
    return announce(await setUp(venue, { scenario, seed: choice.seed }), log);
  });
}

/** Breaks the same drill afresh. Its log goes on, so hints stay taken. */
export function resetDrill(venue: DrillOptions, scenario: Scenario): Promise<RunningDrill> {
  return locked(lockOf(venue.directory), 'resetting the drill', 0, async () => {
    const log = openLog(venue.directory);
    if (!log) throw noDrill(venue.directory);
    await collectAudit(venue.directory);
    const mended = await breakInPlace(venue, scenario).catch(() => undefined);
    if (mended) return announce(mended, log);
    await (venue.teamNamespace ?? venue.artifacts)();
    log.append({ type: 'reset' });
    return announce(await setUp(venue, { scenario, seed: log.read()[0].seed }), log);
  });
}

/** Deploys the scenario's app with no fault in it. This is no drill, and has no log. */
export function startHealthy(venue: DrillOptions, scenario: Scenario, seed: number): Promise<RunningDrill> {
  return locked(lockOf(venue.directory), 'proving a scenario', 0, async () => {
    await makeWay(venue, scenario, seed);
    return setUp(venue, { scenario, seed, healthy: true });
  });
}

/** Gets every tool and image, and a cluster, so that no later start needs a network. A running drill is left alone. */
export function prepareSlot({ directory, artifacts: getArtifacts, progress }: DrillOptions): Promise<Artifacts> {
  return locked(lockOf(directory), 'setting up', 0, async () => {
    const artifacts = await getArtifacts();
    await fetchImages(Object.values(artifacts.images));
    if (!openLog(directory)) await cleanCluster(directory, artifacts, probeNamespace, progress);
    return artifacts;
  });
}

/** The last drill is ended only once it is known that the next can be housed. Returns the Kubernetes version. */
async function makeWay(venue: DrillOptions, scenario: Scenario, seed: number): Promise<string | undefined> {
  const { directory, progress, artifacts, teamNamespace } = venue;
  refuseOtherVersion(scenario, venue.kubernetes);
  if (teamNamespace) refuseUnfit(planOf(scenario, seed, placeholderLocation));
  const next = await teamNamespace?.();
  const { kubernetes } = next ?? (await artifacts());
  refuseOtherVersion(scenario, kubernetes);
  if (!next) await fetchImages(imagesFor(await artifacts(), scenario, seed, venue.withToolbox));
  await endDrill(directory);
  await vacate(directory, progress, next);
  return kubernetes;
}

async function setUp(venue: DrillOptions, cast: Cast): Promise<RunningDrill> {
  const { directory, progress } = venue;
  const playOn = async (furnish: () => Promise<RunningDrill>) => {
    const drill = await progress.step('Deploying the app', furnish);
    if (!cast.healthy) await progress.step('Confirming the outage', () => confirmOutage(drill));
    return drill;
  };
  const teamNamespace = await venue.teamNamespace?.();
  if (teamNamespace) return playOn(() => furnishNamespace(venue, teamNamespace, cast));

  const artifacts = await venue.artifacts();
  const playOnCluster = (cluster: Cluster, reused: boolean): Promise<RunningDrill> =>
    playOn(() => furnishCluster(venue, cluster, artifacts, cast)).catch(async (error: unknown) => {
      // A player can damage a node in ways that no survey sees.
      const isTheAuthors = error instanceof Problem && error.status === exit.usage;
      if (reused && !venue.proving && !isTheAuthors && !(error instanceof PullProblem)) {
        progress.note(`Replacing the cluster, which does not behave as a new one would. ${summaryOf(error)}`);
        return playOnCluster(await createCluster(directory, artifacts, progress), false);
      }
      if (!(error instanceof ProbeProblem) || cluster.plain) throw error;
      return playOnCluster(await recreatePlain(directory, artifacts, progress, summaryOf(error)), false);
    });
  const { cluster, reused } = await cleanCluster(directory, artifacts, probeNamespace, progress);
  return playOnCluster(cluster, reused);
}

/** The quick way to reset. Whatever goes wrong with it, the thorough way follows. */
async function breakInPlace(
  { directory, progress, shell }: DrillOptions,
  scenario: Scenario,
): Promise<RunningDrill | undefined> {
  const current = currentDrill(directory);
  const drill = await openStage(current, scenario, shell);
  if (
    addedFaults(current.events).length > 0 ||
    !(await mendInPlace(drill, () => current.log.append({ type: 'reset' })))
  )
    return undefined;
  await progress.step('Confirming the outage', () =>
    Promise.all([equipPlayer(drill), drill.probe.ensure().then(() => confirmOutage(drill))]),
  );
  return drill;
}

async function announce(drill: RunningDrill, log: DrillLog): Promise<RunningDrill> {
  const { plan, context, site } = drill;
  log.append({
    type: 'ready',
    namespace: context.namespace,
    images: context.images,
    url: entryIn(plan.objects) ? context.url : null,
    workspace: plan.app.repository ? context.workspace : null,
    briefing: briefingOf(plan),
    answers: plan.faults.map(faultRecordOf),
    audited: site.cluster ? await auditLength(site.node) : null,
  });
  return drill;
}
