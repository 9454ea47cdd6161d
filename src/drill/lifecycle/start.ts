import { programs } from '../../api/params.ts';
import { locked } from '../../util/lock.ts';
import type { RunningDrill } from '../running.ts';
import { lockOf, openLog } from '../store/current.ts';
import type { DrillOptions, ScenarioSelection } from './options.ts';
import { beginLog, checkEnvironment, deployAndConfirm, endPrevious, recordReady, runSteps } from './steps.ts';

/** Ends any drill in the directory and starts this one. It returns when the outage is confirmed. */
export function startDrill(options: DrillOptions, selection: ScenarioSelection): Promise<RunningDrill> {
  const steps = [checkEnvironment, endPrevious, beginLog, deployAndConfirm, recordReady];
  return runSteps('starting a drill', steps, { ...options, ...selection });
}

/** Deploys the scenario's app without its faults. It has no log. */
export function startHealthy(options: DrillOptions, selection: ScenarioSelection): Promise<RunningDrill> {
  const steps = [checkEnvironment, endPrevious, deployAndConfirm];
  return runSteps('proving a scenario', steps, { ...options, ...selection, healthy: true });
}

/** Gets the tools, the sample program's images and a cluster, so that a later start needs no network. A running drill is left alone. */
export function prepareDirectory({ directory, provider }: DrillOptions): Promise<void> {
  return locked(lockOf(directory), 'the set-up', 0, async () => {
    await provider.check();
    await provider.fetchImages(['app', 'toolbox', 'ingress']);
    if (!openLog(directory)) await provider.warmUp();
  });
}

/** Gets what only some drills need. */
export async function fetchPrograms({ provider }: DrillOptions): Promise<void> {
  await provider.fetchImages([...programs]);
  await provider.installHelm();
}
