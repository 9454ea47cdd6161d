// Checks the paths once the cause is gone. A path that fails then gets more tries, for as long as there is a reason.
import type { Pending } from '../../api/fault.ts';
import { type Symptom, shows } from '../../api/observation.ts';
import { scaled } from '../../util/deadline.ts';
import { busyBelow, idleShares } from '../../util/patience.ts';
import { poll } from '../../util/poll.ts';
import type { Plan } from '../plan/plan.ts';
import type { RunningDrill } from '../running.ts';
import type { Result } from '../store/verdict.ts';
import { allPass } from './observe.ts';
import { observePaths } from './paths.ts';
import { pendingIn, secondsForFix } from './pending.ts';
import { verdictLimits } from './rollouts.ts';

export type OnWait = (what: string) => void;

interface Retry {
  seconds: number;
  /** Whether to try these paths again. A text is the reason that the player is given. */
  isDue(paths: Result[]): string | boolean;
}

/** A change takes a moment to reach every caller. */
const whileItSpreads: Retry = { seconds: 3, isDue: () => true };

/** A program answers with 500 or 504 when its own request to another program has timed out. */
const slow: Symptom = ['timed out', 'HTTP 500', 'HTTP 504'];

/** A busy node gives the app's pods the smallest share. An attempt that began while it was busy does not count either. */
function whileBusy(): Retry {
  const idleShare = idleShares();
  idleShare();
  let isBusy = false;
  return {
    seconds: 30,
    isDue(paths) {
      const wasBusy = isBusy;
      isBusy = idleShare() < busyBelow;
      const mayBeSlow = paths.some((path) => shows(slow, path));
      return (isBusy || wasBusy) && mayBeSlow && 'every core of this machine is busy, which may be why requests fail';
    },
  };
}

/** Traefik creates a new RSA key for each change, which is slow while every core is busy. */
function whileControllerLags({ checks }: Plan): Retry {
  let late: string | undefined;
  return {
    seconds: 30,
    isDue(paths) {
      const open = paths.filter(({ status }) => status !== 'pass');
      const controllers = open.map(({ id }) => checks.find((check) => check.id === id)?.waitsFor);
      late ??= controllers.every(Boolean) ? controllers[0] : undefined;
      return late !== undefined && `${late} may not have applied the change yet`;
    },
  };
}

interface Seen {
  paths: Result[];
  waitingFor?: Pending;
}

const isFinal = ({ paths, waitingFor }: Seen): boolean => Boolean(waitingFor) || allPass(paths);

async function withRetries(plan: Plan, attempt: () => Promise<Seen>, onWait: OnWait): Promise<Seen> {
  const retries = [whileItSpreads, whileBusy(), whileControllerLags(plan)];
  let seen = await attempt();
  for (const { seconds, isDue } of retries) {
    const reason = !isFinal(seen) && isDue(seen.paths);
    if (typeof reason === 'string') onWait(reason);
    if (reason) seen = await poll(attempt, (now) => isFinal(now) || !isDue(now.paths), { seconds: scaled(seconds) });
  }
  return seen;
}

/** Checks the paths when nothing is pending any more. At the deadline, it also returns what is still pending. */
export async function observeSettled(drill: RunningDrill, onWait: OnWait): Promise<Seen> {
  const pending = pendingIn(drill, verdictLimits);
  const noted = async () => {
    const found = await pending();
    if (found) onWait(found.what);
    return found;
  };
  const deadline = performance.now() + scaled(secondsForFix(drill.plan)) * 1000;
  for (;;) {
    const before = await poll(noted, (found) => !found, { seconds: (deadline - performance.now()) / 1000 });
    // This is asked again after every attempt, because a pod may be created and become ready between two of them.
    const attempt = async () => ({ paths: await observePaths(drill), waitingFor: before ?? (await pending()) });
    const seen = await withRetries(drill.plan, attempt, onWait);
    if (!seen.waitingFor || performance.now() >= deadline) return seen;
  }
}
