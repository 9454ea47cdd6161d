import { waitFor } from '../../util/poll.ts';
import type { RunningDrill } from '../running.ts';
import { outageLimits } from './pending.ts';
import { pendingIn } from './verify.ts';

/** Waits until every pod is ready or is clearly stuck. */
export function settle(drill: RunningDrill, limits = outageLimits): Promise<void> {
  const pending = pendingIn(drill, limits);
  return waitFor(
    'the pods to settle',
    async () => (await pending())?.what,
    150 + (drill.plan.app.startSeconds ?? 0),
    100,
  );
}
