// Deploys a drill before the player has chosen it. It gets a log, and counts as played, only once it is chosen.

import type { ScenarioParams } from '../../api/params.ts';
import { openEnvironment } from '../../environment/open.ts';
import { UsageProblem } from '../../util/problem.ts';
import { isWrite } from '../changes/played.ts';
import { recordActivity } from '../record/activity.ts';
import { connectDrill } from '../running.ts';
import { openLog } from '../store/current.ts';
import { currentOutage, type DrillEvent, eventsOf, sinceReady } from '../store/events.ts';
import { outageWrittenAt } from '../store/outage.ts';
import type { DrillOptions, ScenarioSelection } from './options.ts';
import {
  beginLog,
  checkEnvironment,
  deployAndConfirm,
  endPrevious,
  recordReady,
  runSteps,
  type StepContext,
} from './steps.ts';

export interface DeployedAhead extends Pick<ScenarioParams, 'images' | 'kubernetes'> {
  audited: number | null;
  at?: number;
}

/** Whether the directory has no drill, or one that was solved and not changed since. Record the activity first. */
export function isFree({ directory }: Pick<DrillOptions, 'directory'>): boolean {
  const log = openLog(directory);
  if (!log) return true;
  const events = log.read();
  const later = events.slice(events.findLastIndex(({ type }) => type === 'verified'));
  return (
    isSolved(events) && !later.some((event) => event.type === 'node' || (event.type === 'api' && isWrite(event.entry)))
  );
}

/** A verdict from before a reset does not count. */
export const isSolved = (events: DrillEvent[]): boolean =>
  currentOutage(events) !== undefined && eventsOf(sinceReady(events), 'verified').at(-1)?.status === 'solved';

async function requireFree(context: StepContext): Promise<void> {
  await recordActivity(context.directory);
  if (!isFree(context)) throw new UsageProblem('A drill is being played.', 'Solve it or stop it first.');
}

export async function deployAhead(options: DrillOptions, selection: ScenarioSelection): Promise<DeployedAhead> {
  const steps = [requireFree, checkEnvironment, endPrevious, deployAndConfirm];
  const { plan, environment } = await runSteps('preparing a drill', steps, { ...options, ...selection });
  const { images, kubernetes } = plan.params;
  return { images, kubernetes, audited: await environment.beginRecording(), at: outageWrittenAt(options.directory) };
}

/** After this long, a pod that crashes has backed off so far that a correct fix would seem not to work. */
const mostAgeMs = 180_000;

/** Starts the drill that was deployed ahead. It throws if that is too old, or if anyone has used the cluster since. */
export async function startDeployed(
  options: DrillOptions,
  selection: ScenarioSelection,
  { images, kubernetes, audited, at = 0 }: DeployedAhead,
): Promise<void> {
  const connect = async (context: StepContext) => {
    const { directory, scenario, choice } = context;
    const isSame = !openLog(directory) && outageWrittenAt(directory) === at && Date.now() - at < mostAgeMs;
    const environment = isSame && (await openEnvironment(directory));
    const requests = environment && (await environment.readAudit({ namespace: '', at: '', audited }));
    if (!environment || !requests || requests.some(({ verb }) => !['get', 'list', 'watch'].includes(verb)))
      throw new Error('The drill that was deployed ahead is no longer as it was.');
    context.drill = connectDrill(environment, { scenario, seed: choice.seed, images, kubernetes });
  };
  await runSteps('starting a drill', [connect, beginLog, recordReady], { ...options, ...selection, kubernetes });
}
