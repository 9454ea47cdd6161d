// Tries one fault on the running app, with the same code that `start` and `prove` use.

import type { AdoptedApp } from '../catalogue/adopted/folder.ts';
import { type Placement, scenarioOf } from '../catalogue/adopted/scenarios.ts';
import type { TrialResult } from '../catalogue/adopted/trials.ts';
import { breakRunningApp, mendRunningApp, withoutFaults } from '../drill/lifecycle/running-app.ts';
import { isClusterFailure } from '../drill/plan/scenario-error.ts';
import { recordOutage } from '../drill/record/outage.ts';
import { connectDrill, type RunningDrill } from '../drill/running.ts';
import { confirmOutage } from '../drill/verify/confirm.ts';
import { awaitHealthy } from '../drill/verify/healthy.ts';
import { allPass } from '../drill/verify/observe.ts';
import { observePaths } from '../drill/verify/paths.ts';
import { settle } from '../drill/verify/pending.ts';
import { walk } from '../prove/play.ts';
import { script } from '../prove/player.ts';
import { scaled } from '../util/deadline.ts';
import { poll } from '../util/poll.ts';
import { messageOf } from '../util/problem.ts';

/** How long a fault may take to reach the checks, once the pods have settled. */
const showSeconds = 5;

export interface Tried {
  result: Pick<TrialResult, 'failing' | 'reason'>;
  /** Takes the fault out, and returns when the app is healthy again. It throws if the app does not recover. */
  mend(): Promise<void>;
}

export async function tryPlacement(healthy: RunningDrill, app: AdoptedApp, placement: Placement): Promise<Tried> {
  const { images, kubernetes } = healthy.plan.params;
  const drillWith = (failing: string[]) =>
    connectDrill(healthy.environment, {
      scenario: scenarioOf(app, { ...placement, failing }),
      seed: 0,
      images,
      kubernetes,
    });
  const untried = drillWith([]);
  let stage = 'The fault could not be put in';
  const play = async (): Promise<Tried['result']> => {
    await breakRunningApp(untried);
    stage = 'The outage was not confirmed';
    await settle(untried);
    const paths = await poll(
      () => observePaths(untried),
      (seen) => !allPass(seen),
      { seconds: scaled(showSeconds) },
    );
    const failed = paths.filter(({ status }) => status === 'fail').map(({ id }) => id);
    if (failed.length === 0) return { reason: 'It caused no outage: every check still passed.' };
    // The first one must fail in every play, which is most certain for the target's own.
    const own = `${placement.namespace}/${placement.target.service}:${placement.target.servicePort}`;
    const failing = failed.toSorted((a, b) => Number(b === own) - Number(a === own));
    const drill = drillWith(failing);
    await confirmOutage(drill);
    await recordOutage(drill);
    stage = 'Its hints and its fix did not work as they should';
    await walk(drill, script);
    return { failing };
  };
  const result = await play().catch((error: unknown): Tried['result'] => {
    if (isClusterFailure(error)) throw error;
    return {
      reason: `${stage}: ${app
        .shareable(messageOf(error))
        .replace(/\s+/g, ' ')
        .replace(/(?<=^.{400}).+/, '…')}`,
    };
  });
  const mend = () => mendRunningApp(untried, !result.failing).then(() => awaitHealthy(withoutFaults(untried)));
  return { result, mend };
}
