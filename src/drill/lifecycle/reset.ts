import { recordActivity } from '../record/activity.ts';
import type { RunningDrill } from '../running.ts';
import { eventsOf } from '../store/events.ts';
import { fastReset } from './fast-reset.ts';
import type { DrillOptions, ScenarioSelection } from './options.ts';
import { deployAndConfirm, logOf, recordReady, runSteps, type StepContext } from './steps.ts';

/** Puts the drill back to the start of its outage. Its log continues, so hints that were taken stay taken. */
export function resetDrill(options: DrillOptions, selection: ScenarioSelection): Promise<RunningDrill> {
  const steps = [saveActivity, tryFastReset, fullResetIfNeeded, recordReady];
  return runSteps('resetting the drill', steps, { ...options, ...selection });
}

const saveActivity = ({ directory }: StepContext): Promise<void> => recordActivity(directory);

/** If anything goes wrong with the fast reset, the full reset follows. */
async function tryFastReset(context: StepContext): Promise<void> {
  context.drill = await fastReset(context, context.scenario).catch(() => undefined);
}

async function fullResetIfNeeded(context: StepContext): Promise<void> {
  if (context.drill) return;
  const log = logOf(context);
  await context.provider.check();
  context.hasWorked = eventsOf(log.read(), 'ready').length > 0;
  log.append({ type: 'reset' });
  await deployAndConfirm(context);
}
