import { auditLength } from '../cluster/audit.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { cleanCluster, newCluster } from '../cluster/ensure.ts';
import type { Slot } from '../cluster/home.ts';
import { handOver } from '../cluster/kubeconfig.ts';
import { loadImages, loadOwnImage } from '../cluster/load.ts';
import { locked } from '../cluster/lock.ts';
import { readCluster } from '../cluster/record.ts';
import type { Stock } from '../cluster/supply.ts';
import { exit, messageOf, Problem } from '../kit/problem.ts';
import type { Progress } from '../kit/progress.ts';
import type { Scenario } from '../kit/scenario.ts';
import { probeNamespace } from '../probe/probe.ts';
import { briefingOf } from './briefing.ts';
import { confirmOutage } from './confirm.ts';
import { beginLog, lockOf, noDrill, unendedLog } from './current.ts';
import { deploy } from './deploy.ts';
import type { Choice } from './events.ts';
import { harvest } from './harvest.ts';
import type { DrillLog } from './log.ts';
import { mendInPlace } from './mend.ts';
import { planOf, publishesPort, workspaceOf } from './plan.ts';
import { clearWorkspace, writeRepository } from './repository.ts';
import { openStage, type Stage, stageOf } from './stage.ts';
import { endDrill } from './stop.ts';
import { writeWrappers } from './wrappers.ts';

/** Where a drill is set up. `stock` is called once the slot is locked. */
export interface Venue {
  slot: Slot;
  stock(): Promise<Stock>;
  progress: Progress;
}

/** Ends any drill in the slot and starts this one. It returns once the outage is confirmed. */
export function startDrill(venue: Venue, scenario: Scenario, choice: Choice): Promise<Stage> {
  return locked(lockOf(venue.slot), 'starting a drill', 0, async () => {
    const stock = await venue.stock();
    await endDrill(venue.slot);
    const log = await beginLog(venue.slot, { ...choice, title: scenario.title, minutes: scenario.minutes });
    return breakAfresh(venue, stock, scenario, choice.seed, log);
  });
}

/** Breaks the same drill afresh. Its log goes on, so hints stay taken. */
export function resetDrill(venue: Venue, scenario: Scenario): Promise<Stage> {
  return locked(lockOf(venue.slot), 'resetting the drill', 0, async () => {
    const log = unendedLog(venue.slot);
    if (!log) throw noDrill(venue.slot);
    await harvest(venue.slot);
    const mended = await breakInPlace(venue, scenario, log).catch(() => undefined);
    if (mended) return mended;
    const stock = await venue.stock();
    log.append({ type: 'reset' });
    return breakAfresh(venue, stock, scenario, log.read()[0].seed, log);
  });
}

/** Deploys the scenario's app with no fault in it. This is no drill, and has no log. */
export function startHealthy(venue: Venue, scenario: Scenario, seed: number): Promise<Stage> {
  return locked(lockOf(venue.slot), 'proving a scenario', 0, async () => {
    const stock = await venue.stock();
    await endDrill(venue.slot);
    const { cluster } = await cleanCluster(venue.slot, stock, probeNamespace, venue.progress);
    return furnish(cluster, stock, scenario, seed, true);
  });
}

async function breakAfresh(
  { slot, progress }: Venue,
  stock: Stock,
  scenario: Scenario,
  seed: number,
  log: DrillLog,
): Promise<Stage> {
  const breakOn = async (cluster: Cluster) => {
    const stage = await progress.step('Deploying the app', () => furnish(cluster, stock, scenario, seed, false));
    await progress.step('Confirming the outage', () => confirmOutage(stage));
    return stage;
  };
  const { cluster, reused } = await cleanCluster(slot, stock, probeNamespace, progress);
  const stage = await breakOn(cluster).catch(async (error: unknown) => {
    // A player can damage a node in ways that no survey sees. Where nobody played, a failure is the scenario's own.
    const isTheAuthors = error instanceof Problem && error.status === exit.usage;
    if (!reused || slot.unattended || isTheAuthors) throw error;
    progress.note(
      `Replacing the cluster, which does not behave as a new one would. ${messageOf(error).split('\n')[0]}`,
    );
    return breakOn(await newCluster(slot, stock, progress));
  });

  return announce(stage, log);
}

/** The quick way to reset. Whatever goes wrong with it, the thorough way follows. */
async function breakInPlace({ slot, progress }: Venue, scenario: Scenario, log: DrillLog): Promise<Stage | undefined> {
  const events = log.read();
  const ready = events.findLast(({ type }) => type === 'ready' || type === 'reset');
  const record = readCluster(slot);
  if (ready?.type !== 'ready' || !record) return undefined;
  const stage = await openStage({ slot, log, events, started: events[0], ready, record }, scenario);
  if (!(await mendInPlace(stage, stage.cluster))) return undefined;
  log.append({ type: 'reset' });
  await progress.step('Confirming the outage', () =>
    Promise.all([equipPlayer(stage), stage.probe.ensure().then(() => confirmOutage(stage))]),
  );
  return announce(stage, log);
}

async function equipPlayer({ plan, cluster: { slot, tools } }: Stage): Promise<void> {
  await clearWorkspace(plan.setting.workspace);
  await Promise.all([
    handOver(slot, plan.setting.namespace),
    writeWrappers(slot, tools),
    plan.app.repository && writeRepository(plan),
  ]);
}

async function announce(stage: Stage, log: DrillLog): Promise<Stage> {
  const { plan, scene } = stage;
  log.append({
    type: 'ready',
    namespace: scene.namespace,
    images: scene.images,
    url: publishesPort(plan) ? scene.url : null,
    workspace: plan.app.repository ? scene.workspace : null,
    briefing: briefingOf(plan),
    answers: plan.faults.map(({ id, lesson, fixes, culprits, repairs, hop }) => ({
      id,
      lesson,
      fixes,
      culprits,
      repairs,
      hop,
    })),
    audited: await auditLength(stage.cluster.node),
  });
  return stage;
}

async function furnish(
  cluster: Cluster,
  stock: Stock,
  scenario: Scenario,
  seed: number,
  healthy: boolean,
): Promise<Stage> {
  const { slot, hostPort } = cluster;
  const { app, toolbox, ingress } = stock.images;
  const images = { app: app.name, toolbox: toolbox.name, ingress: ingress.name };
  const plan = planOf(scenario, seed, { images, hostPort, workspace: workspaceOf(slot) }, healthy);
  const stage = stageOf(plan, cluster);

  const usesIngress = JSON.stringify(plan.objects).includes(ingress.name);
  await Promise.all([
    // The probe is there before any fault is.
    loadImages(cluster.node, [app, toolbox, ...(usesIngress ? [ingress] : [])]).then(() => stage.probe.ensure()),
    equipPlayer(stage),
  ]);
  for (const image of scenario.images ?? []) await loadOwnImage(cluster, image);
  await deploy(stage);
  return stage;
}

/** Gets every tool and image, and a cluster, so that no later start needs a network. A running drill is left alone. */
export function prepareSlot({ slot, stock: getStock, progress }: Venue): Promise<Stock> {
  return locked(lockOf(slot), 'setting up', 0, async () => {
    const stock = await getStock();
    await progress.step('Preparing images', async () => {
      for (const image of Object.values(stock.images)) await image.archive();
    });
    if (!unendedLog(slot)) await cleanCluster(slot, stock, probeNamespace, progress);
    return stock;
  });
}
