// What is still under way: the rollouts, and whatever the faults' wait strategies name.

import type { Fault, Pending, Wait } from '../../api/fault.ts';
import { livePods } from '../../api/live.ts';
import { contextIn, namespacesOf } from '../../api/namespaces.ts';
import { waitFor } from '../../util/poll.ts';
import type { Plan } from '../plan/plan.ts';
import type { RunningDrill } from '../running.ts';
import { RolloutWatch } from './rollouts.ts';
import type { StuckLimits } from './stuck-pods.ts';
import { limitsFor, outageLimits, verdictLimits } from './stuck-pods.ts';

export const waitsOf = ({ waits = [], pending }: Fault): Wait[] => [...waits, { fix: pending }];

/** Returns a function that says what is still pending. It remembers what it has seen between calls. */
export function pendingIn({ plan, context }: RunningDrill, limits: StuckLimits): () => Promise<Pending | undefined> {
  const forRollouts = namespacesOf(plan.app, context)
    .map((name) => new RolloutWatch(contextIn(context, name), limitsFor(plan.app, limits)))
    .map((watch): Wait => ({ fix: () => watch.pending() }));
  const waits = [...plan.faults.flatMap(waitsOf), ...forRollouts];
  return async () => {
    if ((await Promise.all(waits.map((wait) => wait.suspends?.(context)))).includes(true)) return undefined;
    return (await Promise.all(waits.map((wait) => wait.fix?.(context)))).find(Boolean);
  };
}

/** How long `verify` waits for what is pending, once the cause is gone. */
export const secondsForFix = ({ faults, app }: Plan): number =>
  Math.max(45 + (app.startSeconds ?? 0), ...faults.flatMap(waitsOf).map(({ seconds = 0 }) => seconds));

/** Waits until every pod is ready or is clearly stuck. */
export const settle = (drill: RunningDrill, limits = outageLimits): Promise<void> =>
  waitFor('the pods to settle', pendingIn(drill, limits), 150 + (drill.plan.app.startSeconds ?? 0), 100);

/** When a fault that blocked pods is fixed, their controller may back off for minutes. Until then the next fault is hidden. */
export async function awaitedPods(drill: RunningDrill, present: Fault[]): Promise<Pending | undefined> {
  if (present[0] === drill.plan.faults[0]) return undefined;
  const pending = await pendingIn(drill, verdictLimits)();
  return pending && (await livePods(drill.context)).length === 0 ? pending : undefined;
}

export const describePending = ({ what, nudge }: Pending): string =>
  `Still waiting: ${what}. ${nudge ? `To hurry it: ${nudge}` : 'Run `verify` again shortly.'}`;
