// A busy machine gives the app's pods the smallest share of its processors. What fails for lack of time then says
// nothing about the fix.

import type { Fault } from '../../api/fault.ts';
import { contextIn, namespacesOf } from '../../api/namespaces.ts';
import type { Symptom } from '../../api/observation.ts';
import { shows } from '../../api/observation.ts';
import { isCheckPod } from '../../kube/check-pod.ts';
import { busyBelow, idleShares } from '../../util/patience.ts';
import type { RunningDrill } from '../running.ts';
import type { Report, Result } from '../store/verdict.ts';
import { busyCode } from '../store/verdict.ts';
import { presentFaults } from './gate.ts';
import { isOnItsWay } from './stuck-pods.ts';

/** A program answers with an error when its own request to another program has timed out. */
const lateErrors: Symptom = ['HTTP 500', 'HTTP 502', 'HTTP 503', 'HTTP 504', 'earlier calls'];

/** What a caller gets while a pod is not ready. */
const withoutPod: Symptom = [
  'no endpoints',
  'refused',
  'reset',
  'unreachable',
  'too few pods',
  'unfinished',
  ...lateErrors,
];

export const isSlow = (result: Result): boolean =>
  shows(['timed out'], result) || Boolean(result.slow && shows(lateErrors, result));

/** Whether there would have been a verdict on a machine that was less busy. */
export const isUnsure = ({ status, checks }: Report): boolean =>
  status === 'unknown' && checks.some(({ codes }) => codes?.includes(busyCode));

/** The failures that a busy machine may have caused. The symptom of a fault that is `present` is not among them. */
export async function doubtful(
  { plan, context }: RunningDrill,
  results: Result[],
  present: Fault[] = [],
): Promise<Result[]> {
  const failed = results.filter(
    (result) => result.status === 'fail' && !present.some(({ symptoms }) => shows(symptoms[result.id], result)),
  );
  const needsPods = present.length === 0 && failed.some((result) => !isSlow(result) && shows(withoutPod, result));
  const pods = needsPods
    ? await Promise.all(namespacesOf(plan.app, context).map((name) => contextIn(context, name).kube.list('Pod')))
    : [];
  const hasSlowPod = pods.flat().some((pod) => isOnItsWay(pod) && !isCheckPod(pod));
  return failed.filter((result) => isSlow(result) || (hasSlowPod && shows(withoutPod, result)));
}

/** Call this if every core was busy while these results were made. */
export async function underLoad(drill: RunningDrill, results: Result[], present?: Fault[]): Promise<Result[]> {
  const doubted = await doubtful(drill, results, present);
  // If one path fails for certain, the verdict is `broken` anyway. Only a healthy path's failure would cost points.
  const isBroken = results.some((each) => each.kind === 'traffic' && each.status === 'fail' && !doubted.includes(each));
  const unsure = doubted.filter(({ kind }) => !isBroken || kind === 'healthy');
  const why = 'Every core of this machine is busy, which may be the reason. Run `verify` again when it is less busy.';
  return results.map((result) =>
    unsure.includes(result)
      ? { ...result, status: 'unknown', evidence: `${result.evidence} ${why}`, codes: [busyCode] }
      : result,
  );
}

/** Takes a step, and doubts what has failed in it if the machine was busy meanwhile. */
export async function mindingLoad(drill: RunningDrill, step: () => Promise<Result[]>): Promise<Result[]> {
  const idleShare = idleShares();
  idleShare();
  const results = await step();
  const isBusy = results.some(({ status }) => status === 'fail') && idleShare() < busyBelow;
  return isBusy ? underLoad(drill, results, await presentFaults(drill)) : results;
}
