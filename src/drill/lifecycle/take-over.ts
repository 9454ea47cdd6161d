// Starts a drill on a cluster that other players have broken, without deploying anything.

import { lines } from '../../api/commands.ts';
import type { ScenarioParams } from '../../api/params.ts';
import type { Environment } from '../../environment/environment.ts';
import { isWorkload } from '../../kube/kinds.ts';
import { changesSince, commandsOf, replacePodsCommand, reversed } from '../changes/commands.ts';
import { recordActivity } from '../record/activity.ts';
import { recordOutage } from '../record/outage.ts';
import { connectDrill, type RunningDrill } from '../running.ts';
import { readOutage } from '../store/outage.ts';
import { settle } from '../verify/pending.ts';
import { verdictLimits } from '../verify/stuck-pods.ts';
import { preparePlayerShell } from './deploy.ts';
import type { DrillOptions, ScenarioSelection } from './options.ts';
import { beginLog, endPrevious, logOf, recordReady, runSteps, type Step, type StepContext } from './steps.ts';

export interface TakeOver extends Pick<ScenarioParams, 'images' | 'kubernetes'> {
  environment: Environment;
  /** Set to put the objects back to the start of the directory's last outage. */
  restoresObjects: boolean;
  /** Set if the same players go on, with the same log. */
  isReset: boolean;
}

export function takeOverDrill(
  options: DrillOptions,
  selection: ScenarioSelection,
  given: TakeOver,
): Promise<RunningDrill> {
  const { environment, images, kubernetes, restoresObjects, isReset } = given;
  const input = { scenario: selection.scenario, seed: selection.choice.seed, images, kubernetes };
  const drill = connectDrill(environment, input, options.shell);
  const logReset = async (context: StepContext) => {
    await recordActivity(context.directory, environment);
    logOf(context).append({ type: 'reset' });
  };
  const steps: Step[] = [
    ...(isReset ? [logReset] : [endPrevious, async () => environment.eraseHistory?.(), beginLog]),
    () => Promise.all([preparePlayerShell(drill), drill.probe.ensure()]),
    restoresObjects ? () => restoreObjects(drill) : () => recordOutage(drill),
    recordReady,
  ];
  return runSteps('taking a cluster over', steps, { ...options, ...selection, kubernetes, drill });
}

async function restoreObjects(drill: RunningDrill): Promise<void> {
  const { environment, context } = drill;
  const outage = readOutage(environment.directory);
  if (!outage) throw new Error('The record of how the outage began is missing.');
  const changes = await changesSince(environment, outage.objects);
  const undone = reversed(changes.filter(({ object }) => object.metadata.namespace !== environment.probe.namespace));
  const workloads = undone.flatMap(({ after }) => (after && isWorkload(after) && after.kind !== 'Pod' ? after : []));
  // One object that cannot be put back must not keep the others as they are.
  await context.sh(lines('set +e', ...commandsOf(undone), ...workloads.map(replacePodsCommand), 'true'));
  await settle(drill, verdictLimits);
}
