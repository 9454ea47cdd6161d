// Sets a team up for a stage of a duel. Each step can be done again, so a server that was killed simply starts over.
import { drawFrom } from '../../api/random.ts';
import { startHealthy } from '../../drill/lifecycle/start.ts';
import { endDrill } from '../../drill/lifecycle/stop.ts';
import { takeOverDrill } from '../../drill/lifecycle/take-over.ts';
import { connectDrill, type RunningDrill } from '../../drill/running.ts';
import { openLog } from '../../drill/store/current.ts';
import { currentOutage } from '../../drill/store/events.ts';
import { observePaths } from '../../drill/verify/paths.ts';
import { openEnvironment } from '../../environment/open.ts';
import { waitFor } from '../../util/poll.ts';
import { messageOf, Problem } from '../../util/problem.ts';
import type { TeamRecord } from '../event/state.ts';
import type { Team } from '../team/team.ts';
import { applyMenuFault } from './breaking.ts';
import { type CapturedBreak, capture } from './capture.ts';
import type { Duel } from './duel.ts';
import { countFiles, judge } from './judge.ts';

const mostDraws = 4;

/** Returns undefined for a team that has nothing to do in this stage. */
export async function setUpStage(duel: Duel, team: Team): Promise<RunningDrill | undefined> {
  if (duel.stage === 'break') return setUpBreaking(duel, team);
  if (duel.stage === 'prove' && !duel.mustProve(team.record)) return undefined;
  const { directory } = team.drillOptions;
  const owner = duel.ownerOfCluster(team.record);
  const isFirst = !team.attempt.log;
  if (isFirst) {
    await endDrill(directory);
    await team.terminal.remove();
  }
  if (!duel.breakOf(owner)) await duel.saveBreak(owner, await ownOrDrawnBreak(duel, team, owner));

  const selection = duel.selectionOn(owner);
  const { images, kubernetes } = duel.breakOf(owner) as CapturedBreak;
  const environment = await openEnvironment(directory);
  const isReset = !isFirst && openLog(directory)?.file === team.log?.file;
  // If the cluster is lost, as in a reboot, the break's changes to objects are made again on a new one.
  if (!environment || !(await environment.exists()) || (!isFirst && !isReset)) return team.startOrReset(selection);
  const restoresObjects = isReset || duel.stage === 'prove';
  const drill = await takeOverDrill(team.drillOptions, selection, {
    environment,
    images,
    kubernetes,
    restoresObjects,
    isReset,
  });
  team.useLatestLog();
  return drill;
}

function awaitTraffic(drill: RunningDrill): Promise<void> {
  const obstacle = async () => (await observePaths(drill)).find(({ status }) => status !== 'pass')?.evidence;
  return waitFor('the healthy app to answer', obstacle);
}

async function setUpBreaking(duel: Duel, team: Team): Promise<RunningDrill> {
  const record = Object.assign(duel.recordOf(team.record), { isHandedIn: false, picked: [] });
  const drill = await team.startOrReset(duel.selectionOn(team.record));
  await awaitTraffic(drill);
  record.files = await countFiles(drill);
  return drill;
}

async function ownOrDrawnBreak(duel: Duel, fixers: Team, breakers: TeamRecord): Promise<CapturedBreak> {
  const own = duel.recordOf(breakers).isHandedIn
    ? await captureHandedIn(duel, fixers, breakers).catch(messageOf)
    : undefined;
  if (typeof own === 'object') return own;
  await duel.withdraw(breakers);
  const whyDrawn = own ? `The break did not last until the fixers got it. ${own}` : 'No break was handed in.';
  return { ...(await drawBreak(duel, fixers, breakers)), whyDrawn };
}

/** The break is judged again, because it may have healed or grown since it was handed in. */
async function captureHandedIn(duel: Duel, fixers: Team, breakers: TeamRecord): Promise<CapturedBreak | string> {
  const { directory, shell } = fixers.drillOptions;
  const { texts, files, break: attempt } = duel.recordOf(breakers);
  const ready = currentOutage(fixers.logNamed(attempt.log)?.read() ?? []);
  const environment = await openEnvironment(directory);
  if (!ready || !environment || !(await environment.exists())) return 'Its cluster was lost.';
  const kubernetes = await fixers.drillOptions.provider.check();
  const input = { scenario: duel.app.scenario, seed: duel.seed, images: ready.images, kubernetes };
  const drill = connectDrill(environment, input, shell);
  await fixers.repairTerminal(drill);
  const verdict = await judge(drill, duel.app, files);
  return typeof verdict === 'string' ? verdict : capture(drill, verdict, texts, ready.at);
}

/** Whatever the breakers did is undone first. A fault that causes no outage is followed by another. */
async function drawBreak(duel: Duel, fixers: Team, breakers: TeamRecord): Promise<CapturedBreak> {
  for (let attempt = 0; attempt < mostDraws; attempt += 1) {
    const drill = await startHealthy(fixers.drillOptions, duel.selectionOn(breakers));
    await awaitTraffic(drill);
    const fault = drawFrom(duel.seed + 1).shuffle(breakers.name, duel.app.menu(drill.plan.params))[attempt];
    if (!fault) break;
    const since = new Date().toISOString();
    const texts = await applyMenuFault(drill, fault);
    const verdict = await judge(drill, duel.app, {});
    if (typeof verdict === 'object') return capture(drill, verdict, texts, since);
  }
  throw new Problem('No drawn fault caused an outage.', 'Reset the team to try again, or end the round.');
}
