import { join } from 'node:path';
import { unknown } from '../../api/app.ts';
import type { Fault, Pending } from '../../api/fault.ts';
import { livePods } from '../../api/live.ts';
import { contextIn, namespacesOf } from '../../api/namespaces.ts';
import { routingSeconds } from '../../probe/probe.ts';
import { scaled } from '../../util/deadline.ts';
import { locked } from '../../util/lock.ts';
import { busyBelow, idleShares } from '../../util/patience.ts';
import { poll } from '../../util/poll.ts';
import { messageOf, Problem } from '../../util/problem.ts';
import { succeeds } from '../../util/succeeds.ts';
import { hasNodeFault } from '../plan/plan.ts';
import { ScenarioError } from '../plan/scenario-error.ts';
import type { RunningDrill } from '../running.ts';
import { type Report, type Result, reportOf } from '../store/verdict.ts';
import { mayStopApiServer, reconnecting, reconnectSeconds, stoppedApiServer } from './api-server.ts';
import { type Announce, allPass, couldNotCheck, observeAll, observeOverTime, resultOf } from './observe.ts';
import { excuseLostNode, nodeObstacle } from './on-node.ts';
import { RolloutWatch, type StuckLimits, verdictLimits } from './pending.ts';

const waits = {
  /** How long to wait for a rollout or a back-off, once the cause is gone. */
  pendingSeconds: 45,
  /** How long a change may take to reach every caller. */
  spreadSeconds: 3,
  /** How long to wait for a check's `waitsFor`. Traefik creates a new RSA key for each change, which is slow while every core is busy. */
  controllerSeconds: 30,
  /** How long to wait for requests that time out while every core is busy. A busy node gives the app's pods the smallest share. */
  busySeconds: 30,
  probeSeconds: 20,
  /** How long the API server may take to start, once the cause is gone. */
  apiServerSeconds: 90,
};

type OnWait = (what: string) => void;

/**
 * Judges the drill as it is now. It never throws. If something cannot be checked, the verdict is `unknown`. Checks that
 * disrupt the app run only if the caller gives `announce`.
 */
export async function verify(drill: RunningDrill, onWait: OnWait = () => {}, announce?: Announce): Promise<Report> {
  const { plan, context, environment, probe } = drill;
  const judgeWithProbe = async () => {
    const stopped = await awaitApiServer(drill, onWait);
    if (stopped.length > 0) return reportOf(stopped);
    await Promise.all([probe.ensure(waits.probeSeconds), environment.renewToken?.()]);
    for (const check of plan.checks) await check.cleanUp?.(context);
    return judge(drill, onWait, announce);
  };
  try {
    // One `verify` must not judge the disruption that another one causes.
    return plan.checks.some(({ disrupts }) => disrupts)
      ? await locked(join(environment.directory.path, 'verify'), 'this verify', 300, judgeWithProbe)
      : await judgeWithProbe();
  } catch (error) {
    const hasNext = error instanceof ScenarioError || (error instanceof Problem && error.next.includes('reset'));
    const next = hasNext ? error.next : 'Run `verify` again, or `faultdrill reset`.';
    const check = { id: 'cluster', title: 'The drill can be checked', kind: 'traffic' } as const;
    return reportOf([couldNotCheck(check, error, `${messageOf(error)} ${next}`)]);
  }
}

/**
 * Returns the failed checks if a fault keeps the API server stopped, and throws if it does not answer for another reason.
 * It gets time to start once the cause is gone, and in a node drill, where the player's work may have restarted it.
 */
async function awaitApiServer(drill: RunningDrill, onWait: OnWait): Promise<Result[]> {
  const ask = (path: string) => drill.environment.api(path, { seconds: 5 });
  const isRestarting = async () =>
    hasNodeFault(drill.plan) && !(await succeeds(ask('/version'))) && succeeds(drill.context.node('true'));
  const stopped = await stoppedApiServer(drill);
  if (stopped && (await presentFaults(drill)).some(({ stopsApiServer }) => stopsApiServer)) return [stopped];
  if (stopped || (await isRestarting())) {
    onWait('the cluster does not answer yet');
    await poll(() => succeeds(ask('/readyz')), Boolean, { seconds: scaled(waits.apiServerSeconds), everyMs: 1000 });
  }
  const still = stopped && (await stoppedApiServer(drill));
  if (still) return [still, await nodeObstacle(drill)].flatMap((result) => result ?? []);
  await ask('/version');
  return [];
}

async function judge(drill: RunningDrill, onWait: OnWait, announce?: Announce): Promise<Report> {
  const { checks } = drill.plan;
  const guards = checks.filter(({ kind, disrupts }) => kind === 'guard' && !disrupts);
  const disruptive = (isGuard: boolean) =>
    checks.filter(({ kind, disrupts }) => disrupts && (kind === 'guard') === isGuard);
  // The title of a fault's own guard would give the fault away.
  const own = drill.plan.faults.flatMap((fault) => fault.checks ?? []);
  const unjudged = guards
    .filter((guard) => !own.includes(guard))
    .map((guard) => resultOf(guard, unknown('Judged once traffic flows.')));
  const conclude = async (paths: Result[]) => {
    if (!allPass(paths)) return reportOf([...paths, ...unjudged]);
    const overTime = await observeOverTime(drill, disruptive(false), announce);
    if (announce && !allPass(overTime)) return reportOf([...paths, ...overTime, ...unjudged]);
    const results = [...paths, ...overTime, ...(await observeAll(drill, guards))];
    return reportOf([
      ...results,
      ...(allPass(results) ? await observeOverTime(drill, disruptive(true), announce) : []),
    ]);
  };

  // While a cause is present, waiting cannot help.
  const present = (await presentFaults(drill)).filter(({ presentIsSymptom }) => !presentIsSymptom);
  if (present.length > 0) {
    const [paths, awaited] = await Promise.all([observePaths(drill), awaitedPods(drill, present)]);
    return conclude(awaited ? [stillWaiting(awaited), ...paths] : paths);
  }

  const { paths, waitingFor } = await observeSettled(drill, onWait);
  const obstacle = allPass(paths) ? undefined : await nodeObstacle(drill);
  if (obstacle) return reportOf([...paths, ...unjudged.map((guard) => (guard.id === obstacle.id ? obstacle : guard))]);
  if (!waitingFor) return conclude(paths);

  const open = paths.map((path) =>
    path.status === 'fail' && path.kind === 'traffic' ? { ...path, status: 'unknown' as const } : path,
  );
  return reportOf([stillWaiting(waitingFor), ...open, ...unjudged]);
}

export const describePending = ({ what, nudge }: Pending): string =>
  `Still waiting: ${what}. ${nudge ? `To hurry it: ${nudge}` : 'Run `verify` again shortly.'}`;

const stillWaiting = (pending: Pending): Result =>
  resultOf(
    { id: 'settled', title: 'Nothing is still rolling out', kind: 'traffic' },
    unknown(describePending(pending)),
  );

/** When a fault that blocked pods is fixed, their controller may back off for minutes. Until then the next fault is hidden. */
export async function awaitedPods(drill: RunningDrill, present: Fault[]): Promise<Pending | undefined> {
  const { plan, context } = drill;
  if (present[0] === plan.faults[0] || (await stoppedApiServer(drill)) || (await livePods(context)).length > 0)
    return undefined;
  return pendingIn(drill, verdictLimits)();
}

interface Seen {
  paths: Result[];
  waitingFor?: Pending;
}

/** Checks the paths when nothing is pending any more. At the deadline, it also returns what is still pending. */
async function observeSettled(drill: RunningDrill, onWait: OnWait): Promise<Seen> {
  const pending = pendingIn(drill, verdictLimits);
  const noted = async () => {
    const found = await pending();
    if (found) onWait(found.what);
    return found;
  };
  const limit = mayStopApiServer(drill) ? reconnectSeconds : waits.pendingSeconds + (drill.plan.app.startSeconds ?? 0);
  const deadline = performance.now() + scaled(limit) * 1000;
  for (;;) {
    const seconds = (deadline - performance.now()) / 1000;
    const before = await poll(noted, (found) => !found, { seconds });
    // This is asked again after every attempt, because a pod may be created and become ready between two of them.
    const attempt = async () => ({ paths: await observePaths(drill), waitingFor: before ?? (await pending()) });
    const isOver = ({ paths, waitingFor }: Seen) => Boolean(waitingFor) || allPass(paths);
    const idleShare = idleShares();
    idleShare();
    let seen = await poll(attempt, isOver, { seconds: scaled(waits.spreadSeconds) });
    const mayLackProcessor = (seen: Seen) => idleShare() < busyBelow && !isOver(seen) && seen.paths.some(mayBeSlow);
    if (mayLackProcessor(seen)) {
      onWait('every core of this machine is busy, which may be why requests fail');
      seen = await poll(attempt, (seen) => !mayLackProcessor(seen), { seconds: scaled(waits.busySeconds) });
      // That attempt may have begun while the machine was still busy.
      if (!isOver(seen)) seen = await attempt();
    }
    const controller = !isOver(seen) && lateController(drill, seen.paths);
    if (controller) {
      onWait(`${controller} may not have applied the change yet`);
      seen = await poll(attempt, isOver, { seconds: scaled(waits.controllerSeconds) });
    }
    if (!seen.waitingFor || performance.now() >= deadline) return seen;
  }
}

/** A program answers with 500 or 504 when its own request to another program has timed out. */
const mayBeSlow = ({ status, evidence }: Result): boolean =>
  status === 'fail' && /timed out|HTTP 50[04]/.test(evidence);

/** Names a program that applies changes late, if that could explain every check that has not passed. */
function lateController({ plan }: RunningDrill, paths: Result[]): string | undefined {
  const open = paths.filter(({ status }) => status !== 'pass');
  const controllers = open.map(({ id }) => plan.checks.find((check) => check.id === id)?.waitsFor);
  return controllers.every(Boolean) ? controllers[0] : undefined;
}

/** While the API server is stopped, a fault that only it could tell about counts as present. */
export async function presentFaults(drill: RunningDrill): Promise<Fault[]> {
  const { plan, context } = drill;
  const isHidden = Boolean(await stoppedApiServer(drill));
  const present = await Promise.all(
    plan.faults.map((fault) => (isHidden && !fault.stopsApiServer) || fault.present(context)),
  );
  return plan.faults.filter((_fault, index) => present[index]);
}

/** Returns a function that says what is still pending. It remembers what it has seen between calls. */
export function pendingIn(drill: RunningDrill, limits: StuckLimits): () => Promise<Pending | undefined> {
  const { plan, context } = drill;
  const atLeast = (seconds: number) => Math.max(seconds, plan.app.startSeconds ?? 0);
  const ofApp = { ...limits, unready: atLeast(limits.unready), initializing: atLeast(limits.initializing) };
  const watches = namespacesOf(plan.app, context).map((name) => new RolloutWatch(contextIn(context, name), ofApp));
  const isStopped = async () =>
    (await stoppedApiServer(drill)) ||
    (await Promise.all(plan.faults.map((fault) => fault.stopsRollouts && fault.present(context)))).includes(true);
  return async () =>
    (await isStopped())
      ? undefined
      : (
          await Promise.all([
            reconnecting(drill),
            ...plan.faults.map((fault) => fault.pending?.(context)),
            ...watches.map((watch) => watch.pending()),
          ])
        ).find(Boolean);
}

/** Runs all checks but the guards and those that disrupt, once kube-proxy has applied every change. */
export async function observePaths(drill: RunningDrill): Promise<Result[]> {
  const stopped = await stoppedApiServer(drill);
  if (stopped) return [stopped];
  const routes = await drill.probe.awaitRouting();
  const checks = drill.plan.checks.filter(({ kind, disrupts }) => kind !== 'guard' && !disrupts);
  const paths = await excuseLostNode(drill, await observeAll(drill, checks));
  // If every path passes, the guard `components` reports this.
  return routes || allPass(paths) ? paths : [...paths, noRouting];
}

const noRouting: Result = {
  id: 'routing',
  title: 'Changes to Services take effect',
  kind: 'traffic',
  ...unknown(
    `A new Service got no traffic within ${routingSeconds} s. So a change to a Service may have no effect yet.`,
  ),
};
