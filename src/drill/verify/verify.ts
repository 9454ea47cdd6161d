import { join } from 'node:path';
import type { Verifier } from '../../api/app.ts';
import type { Pending } from '../../api/fault.ts';
import type { Observation } from '../../api/observation.ts';
import { unknown } from '../../api/observation.ts';
import { isCheckPod } from '../../kube/check-pod.ts';
import { keyOf } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { scaled } from '../../util/deadline.ts';
import { locked } from '../../util/lock.ts';
import { poll } from '../../util/poll.ts';
import { messageOf } from '../../util/problem.ts';
import { succeeds } from '../../util/succeeds.ts';
import { someOf } from '../../util/text.ts';
import { hasNodeFault, type Plan } from '../plan/plan.ts';
import { ScenarioError } from '../plan/scenario-error.ts';
import type { RunningDrill } from '../running.ts';
import { type Report, type Result, reportOf } from '../store/verdict.ts';
import { closedGate, presentFaults } from './gate.ts';
import { mindingLoad } from './load.ts';
import { allowsSecondPod, podsToReplace, replacePod, trySecondPods, workloadsToTry } from './new-pods.ts';
import { type Announce, allPass, couldNotCheck, observeAll, observeOverTime, resultOf } from './observe.ts';
import { nodeObstacles } from './on-node.ts';
import { observePaths } from './paths.ts';
import { awaitedPods, describePending } from './pending.ts';
import { type OnWait, observeSettled } from './retries.ts';

interface Judging {
  drill: RunningDrill;
  onWait: OnWait;
  announce?: Announce;
  /** The checks that would disrupt the app, and were left out because there is no `announce`. */
  leftOut: Result[];
  settledAt?: string;
}

/** The next step is taken only if all that this one returns has passed. A result replaces an earlier one with its id. */
type Step = (judging: Judging) => Promise<Result[]>;

const steps: Step[] = [
  awaitCluster,
  prepare,
  judgePaths,
  ...[disrupting(false), judgeGuards, tryNewPods, disrupting(true)].map(withLoad),
];

function withLoad(step: Step): Step {
  return (judging) => mindingLoad(judging.drill, () => step(judging));
}

/**
 * Judges the drill as it is now. It never throws. If something cannot be checked, the verdict is `unknown`. Checks that
 * disrupt the app run only if the caller gives `announce`.
 */
export async function verify(drill: RunningDrill, onWait: OnWait = () => {}, announce?: Announce): Promise<Report> {
  const { plan, environment, shell } = drill;
  const takeSteps = async () => {
    const byId = new Map<string, Result>();
    const judging: Judging = { drill, onWait, announce, leftOut: [] };
    drill.judged = undefined;
    for (const step of steps)
      if (allPass([...byId.values()])) for (const result of await step(judging)) byId.set(result.id, result);
    for (const result of judging.leftOut) byId.set(result.id, result);
    const results = [...byId.values()];
    return { ...reportOf([...results, ...unjudgedGuards(plan, results)]), settledAt: judging.settledAt };
  };
  try {
    // One `verify` must not judge the disruption that another one causes, or remove its pods.
    return await locked(join(environment.directory.path, 'verify'), 'this verify', 300, takeSteps);
  } catch (error) {
    const next = error instanceof ScenarioError ? error.next : `Run \`verify\` again, or ${shell.howToReset}.`;
    const check = { id: 'cluster', title: 'The drill can be checked', kind: 'traffic' } as const;
    return reportOf([couldNotCheck(check, error, `${messageOf(error)} ${next}`)]);
  }
}

/** How long the API server may take to start. */
const apiServerSeconds = 90;

/**
 * Fails if a fault keeps its gate closed, and throws if the API server does not answer for another reason. That gets
 * time to start once the cause is gone, and in a node drill, where the player's work may have restarted it.
 */
async function awaitCluster({ drill, onWait }: Judging): Promise<Result[]> {
  const { plan, context } = drill;
  const ask = (path: string) => context.api(path, { seconds: 5 });
  const awaitStart = (isUp: () => Promise<boolean>) => {
    onWait('the cluster does not answer yet');
    return poll(isUp, Boolean, { seconds: scaled(apiServerSeconds), everyMs: 1000 });
  };
  let closed = await closedGate(drill);
  if (closed && (await closed.fault.present(context))) return [closed.result];
  if (closed) {
    await awaitStart(async () => !(await closedGate(drill)));
    closed = await closedGate(drill);
  } else if (hasNodeFault(plan) && !(await succeeds(ask('/version'))) && (await succeeds(context.node('true'))))
    await awaitStart(() => succeeds(ask('/readyz')));
  if (closed) return [closed.result, ...(await nodeObstacles(drill))];
  await ask('/version');
  return [];
}

async function prepare({ drill: { plan, context, environment, probe } }: Judging): Promise<Result[]> {
  await Promise.all([probe.ensure(20), environment.renewToken?.()]);
  for (const check of plan.checks) await check.cleanUp?.(context);
  return [];
}

async function judgePaths(judging: Judging): Promise<Result[]> {
  const { drill, onWait } = judging;
  // While a cause is present, waiting cannot help.
  const present = (await presentFaults(drill)).filter(({ presentIsSymptom }) => !presentIsSymptom);
  if (present.length > 0) {
    const [paths, awaited] = await Promise.all([
      mindingLoad(drill, () => observePaths(drill)),
      awaitedPods(drill, present),
    ]);
    return awaited ? [stillWaiting(awaited), ...paths] : paths;
  }
  const { paths, waitingFor, settledAt } = await observeSettled(drill, onWait);
  judging.settledAt = settledAt;
  const obstacles = allPass(paths) ? [] : await nodeObstacles(drill);
  if (obstacles.length > 0 || !waitingFor) return [...paths, ...obstacles];
  const open = (path: Result): Result =>
    path.status === 'fail' && path.kind === 'traffic' ? { ...path, status: 'unknown' } : path;
  return [stillWaiting(waitingFor), ...paths.map(open)];
}

const stillWaiting = (pending: Pending): Result =>
  resultOf(
    { id: 'settled', title: 'Nothing is still rolling out', kind: 'traffic' },
    unknown(describePending(pending)),
  );

async function judgeGuards({ drill }: Judging): Promise<Result[]> {
  // If the changes cannot be read, the guards that need them say so.
  const reading = drill.plan.ledger().catch(() => undefined);
  const results = await observeAll(drill, drill.plan.checks.filter(isPlainGuard));
  drill.judged = await reading;
  return results;
}

/** The guard `lasts` has found nothing against new pods. Where that is only a prediction, a new pod has to show it. */
async function tryNewPods({ drill, onWait, announce, leftOut }: Judging): Promise<Result[]> {
  const { judged, plan } = drill;
  const [lasts, stale] = [plan.checks.find(({ id }) => id === 'lasts'), judged ? workloadsToTry(drill, judged) : []];
  // A `verify` that was interrupted has left its pods behind.
  for (const { metadata } of judged?.pods.filter(isCheckPod) ?? [])
    await drill.context.kube.in(metadata.namespace ?? '').remove('Pod', metadata.name);
  if (!judged || !lasts || stale.length === 0) return [];
  const withResult = (seen: Observation) => resultOf({ ...lasts, mitigation: false }, seen);
  const beside = stale.filter((workload) => allowsSecondPod(workload, judged.now));
  if (beside.length > 0)
    onWait(
      `a second pod of ${someOf(
        beside.map(({ metadata }) => metadata.name),
        3,
      )} is starting, to show that the fix lasts`,
    );
  const { failure, crowded } = await trySecondPods(drill, beside, judged.pods);
  if (failure) return [withResult(failure)];

  // Nothing would bring back a bare Pod, or a database that has no volume.
  const comesBack = (each: KubeObject) => each.kind !== 'Pod' && !judged.outage.databases?.[keyOf(each)]?.onlyIn;
  const replaced = stale.filter((each) => comesBack(each) && (crowded.includes(each) || !beside.includes(each)));
  for (const workload of replaced) {
    const disrupts = `replace a pod of ${workload.metadata.name}, to see that it still starts`;
    if (!announce) {
      leftOut.push(withResult(notCheckedYet(disrupts)));
      return [];
    }
    for (const name of podsToReplace(workload, judged)) {
      await announce(`\`verify\` will now ${disrupts}.`);
      const failed = await replacePod(drill, workload, name);
      if (failed) return [...(await observePaths(drill)), withResult(failed)];
    }
  }
  // The new pods have read their files, and the guards have not seen the result of that.
  return replaced.length > 0
    ? observeAll(
        drill,
        plan.checks.filter(({ id }) => id.startsWith('database') && plan.generalIds.includes(id)),
      )
    : [];
}

const notCheckedYet = (disrupts?: string): Observation =>
  unknown(`Not checked yet. Run \`verify\`, which will ${disrupts}.`);

function disrupting(isGuard: boolean): Step {
  return async ({ drill, announce, leftOut }) => {
    const checks = drill.plan.checks.filter(({ kind, disrupts }) => disrupts && (kind === 'guard') === isGuard);
    if (announce) return observeOverTime(drill, checks, announce);
    leftOut.push(...checks.map((check) => resultOf(check, notCheckedYet(check.disrupts))));
    return [];
  };
}

function isPlainGuard({ kind, disrupts }: Verifier): boolean {
  return kind === 'guard' && !disrupts;
}

/** The title of a fault's own guard would give the fault away, so those are not listed. */
function unjudgedGuards({ checks, desired }: Plan, judged: Result[]): Result[] {
  const leftOut = [...judged, ...desired.faults.flatMap((fault) => fault.checks ?? [])].map(({ id }) => id);
  return checks
    .filter((check) => isPlainGuard(check) && !leftOut.includes(check.id))
    .map((guard) => resultOf(guard, unknown('Judged once traffic flows.')));
}
