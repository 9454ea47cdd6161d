// Checks the paths once the cause is gone. A path that fails then gets more tries, for as long as there is a reason.

import type { Pending } from '../../api/fault.ts';
import { scaled } from '../../util/deadline.ts';
import { busyBelow, idleShares } from '../../util/patience.ts';
import { poll } from '../../util/poll.ts';
import type { Plan } from '../plan/plan.ts';
import type { RunningDrill } from '../running.ts';
import type { Result } from '../store/verdict.ts';
import { doubtful, underLoad } from './load.ts';
import { allPass } from './observe.ts';
import { observePaths } from './paths.ts';
import { pendingIn, secondsForFix } from './pending.ts';
import { verdictLimits } from './stuck-pods.ts';

export type OnWait = (what: string) => void;

interface Retry {
  seconds: number;
  /** Whether to try these paths again. A text is the reason that the player is given. */
  isDue(paths: Result[]): Promise<string | boolean> | string | boolean;
  /** What the paths say if the time is up while the reason holds. */
  giveUp?(paths: Result[]): Promise<Result[]>;
}

/** A change takes a moment to reach every caller. */
const whileItSpreads: Retry = { seconds: 3, isDue: () => true };

/** An attempt that began while the machine was busy does not count either. */
function whileBusy(drill: RunningDrill): Retry {
  const idleShare = idleShares();
  idleShare();
  let isBusy = false;
  return {
    seconds: 30,
    async isDue(paths) {
      const wasBusy = isBusy;
      isBusy = idleShare() < busyBelow;
      const failed = paths.filter(({ status }) => status === 'fail');
      const mayBeLoad =
        (isBusy || wasBusy) && failed.length > 0 && (await doubtful(drill, paths)).length === failed.length;
      return mayBeLoad && 'every core of this machine is busy, which may be why requests fail';
    },
    giveUp: (paths) => underLoad(drill, paths),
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
  /** When something was last seen to be pending. */
  settledAt?: string;
}

const isFinal = ({ paths, waitingFor }: Seen): boolean => Boolean(waitingFor) || allPass(paths);

async function withRetries(drill: RunningDrill, attempt: () => Promise<Seen>, onWait: OnWait): Promise<Seen> {
  const retries = [whileItSpreads, whileControllerLags(drill.plan), whileBusy(drill)];
  let seen = await attempt();
  for (const { seconds, isDue, giveUp } of retries) {
    const judged = async (now: Seen) => ({ now, reason: !isFinal(now) && (await isDue(now.paths)) });
    let { reason } = await judged(seen);
    if (typeof reason === 'string') onWait(reason);
    if (reason)
      ({ now: seen, reason } = await poll(
        () => attempt().then(judged),
        (each) => !each.reason,
        { seconds: scaled(seconds) },
      ));
    if (reason && giveUp) seen = { ...seen, paths: await giveUp(seen.paths) };
  }
  return seen;
}

/** Checks the paths when nothing is pending any more. At the deadline, it also returns what is still pending. */
export async function observeSettled(drill: RunningDrill, onWait: OnWait): Promise<Seen> {
  const pending = pendingIn(drill, verdictLimits);
  let settledAt: string | undefined;
  const noted = async () => {
    const found = await pending();
    if (found) onWait(found.what);
    if (found) settledAt = new Date().toISOString();
    return found;
  };
  const deadline = performance.now() + scaled(secondsForFix(drill.plan)) * 1000;
  for (;;) {
    const before = await poll(noted, (found) => !found, { seconds: (deadline - performance.now()) / 1000 });
    // This is asked again after every attempt, because a pod may be created and become ready between two of them.
    const attempt = async () => ({ paths: await observePaths(drill), waitingFor: before ?? (await pending()) });
    const seen = await withRetries(drill, attempt, onWait);
    if (!seen.waitingFor || performance.now() >= deadline) return { ...seen, settledAt };
  }
}
