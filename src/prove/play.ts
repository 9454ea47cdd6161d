// How each kind of trial is played. Each function throws if the scenario does not behave as it says.

import { isCulprit } from '../../verifiers/guards/desired.ts';
import type { DrillContext } from '../api/app.ts';
import type { Fault, Fix } from '../api/fault.ts';
import { livePods } from '../api/live.ts';
import { ownedBy } from '../api/manifests.ts';
import { contextIn, namespacesOf, objectsIn } from '../api/namespaces.ts';
import { deployCommand } from '../drill/plan/plan.ts';
import type { RunningDrill } from '../drill/running.ts';
import type { Report, Verdict } from '../drill/store/verdict.ts';
import { confirmOutage, throwScenarioErrors } from '../drill/verify/confirm.ts';
import { isUnsure } from '../drill/verify/load.ts';
import { settle } from '../drill/verify/pending.ts';
import { outageLimits, verdictLimits } from '../drill/verify/stuck-pods.ts';
import { verify } from '../drill/verify/verify.ts';
import { createsPods, isWorkload } from '../kube/kinds.ts';
import { type Controller, isReady, type KubeObject, type Pod } from '../kube/objects.ts';
import { ownerOf } from '../kube/workload.ts';
import { waitFor } from '../util/poll.ts';
import { quote } from '../util/quote.ts';
import type { Cheat } from './cheats.ts';
import type { Attempt } from './generic.ts';
import { type Player, type } from './player.ts';
import { alone } from './turns.ts';
import { Untried } from './untried.ts';

export async function healthy(drill: RunningDrill): Promise<void> {
  await expectVerdict(drill, 'solved', 'with no fault');
}

/** Plays the drill as its hints lead: each fault must show only its own symptom, and survive the fixes before it. */
export async function walk(drill: RunningDrill, player: Player): Promise<void> {
  const { faults } = drill.plan;
  for (const [layer, fault] of faults.entries()) {
    if (layer > 0) await confirmOutage(drill, faults.slice(layer));
    await expectVerdict(drill, 'broken', `with nothing done about ${fault.id}`);
    for (const { run, shows } of fault.hints) {
      const printed = run ? await type(drill, run) : '';
      if (shows && !shows.test(printed))
        throw new Error(`a hint's commands should show ${shows}, but printed:\n${printed}`);
    }
    if (layer < faults.length - 1) await player.fix(drill, fault.fixes[0]);
    else await tryFix(drill, player, fault.fixes[0], nodesIn(faults.map(({ fixes }) => fixes[0].run).join('\n')));
  }
}

/** Fixes every fault but one, and returns that one. */
export async function leaveOnly(drill: RunningDrill, layer: number): Promise<Fault> {
  const fault = nth(drill.plan.faults, layer);
  const others = drill.plan.faults.filter((other) => other !== fault);
  for (const other of others) await type(drill, other.fixes[0].run);
  if (others.length > 0) await confirmOutage(drill, [fault]);
  return fault;
}

/** The nodes that these commands run something on. */
const nodesIn = (commands: string): string[] => [
  ...new Set(
    [...commands.matchAll(/\bfaultdrill node(?: --name ([\w.-]+))?/g)].map(([, name]) => name ?? 'control-plane'),
  ),
];

export async function tryFix(
  drill: RunningDrill,
  player: Player,
  fix: Fix,
  changedNodes = nodesIn(fix.run),
): Promise<void> {
  await player.fix(drill, fix);
  // This does not wait for the pods. A player verifies at once, and `verify` must do the waiting.
  await player.debrief(drill, await expectVerdict(drill, 'solved', 'after the fix'));
  await replacePods(drill);
  await expectVerdict(drill, 'solved', 'after new pods and a deploy');
  if (changedNodes.length === 0) return;
  if (!(await reboot(drill, changedNodes))) throw new Error('the kubelet did not start after a restart of the node');
  await expectVerdict(drill, 'solved', 'after a restart of the node');
}

/** Restarts these nodes, and returns whether the cluster came back. `verify` only predicts the result of that. */
async function reboot(drill: RunningDrill, nodes: string[]): Promise<boolean> {
  for (const name of nodes) if (!(await drill.environment.restartNode?.(name))) return false;
  await drill.probe.ensure(drill.environment.probe.startSeconds);
  await settle(drill, verdictLimits);
  return true;
}

/** The first fix is also the last hint, so here it is typed exactly as it is written. */
export async function fixAll(drill: RunningDrill, player: Player): Promise<void> {
  for (const { fixes } of drill.plan.faults) await type(drill, fixes[0].run);
  await player.debrief(drill, await expectVerdict(drill, 'solved', 'after the fix'));
}

/** A cheat may also stop the traffic, and then `verify` runs no guard. So the guard is asked directly as well. */
export async function tryCheat(drill: RunningDrill, { run, undo, caughtBy }: Cheat): Promise<void> {
  const { context, plan } = drill;
  const judge = async () => plan.checks.find(({ id }) => id === caughtBy)?.observe(context);
  // The pods that undo an earlier cheat must be running, because this one may keep pods from starting.
  if (typeof undo !== 'object') await settle(drill, verdictLimits);
  const before = await judge();
  if (before?.status !== 'pass')
    throw new Error(`check ${caughtBy} should pass before the cheat, but: ${before?.evidence}`);
  const workload = typeof undo === 'object' ? await context.kube.get(undo.kind, undo.metadata.name) : undefined;
  try {
    await type(drill, run);
    if ((await judge())?.status !== 'fail') throw new Error(`check ${caughtBy} should have failed`);
    // An `unknown` is no refusal. It may only mean that something is still rolling out.
    const first = await verify(drill);
    const report = isUnsure(first) ? await alone(() => verify(drill)) : first;
    if (!report.checks.some(({ status }) => status === 'fail'))
      throw new Error(`a check should have failed, but:\n${describeReport(report)}`);
  } finally {
    if (typeof undo === 'string') await type(drill, undo);
    if (workload) await restoreTemplate(context, workload as Controller);
  }
}

async function restoreTemplate(context: DrillContext, { kind, metadata: { name }, spec }: Controller): Promise<void> {
  await context.kube.patch(kind, name, [{ op: 'replace', path: '/spec/template', value: spec.template }]);
  if (kind !== 'StatefulSet') return;
  // A StatefulSet does not replace a pod that is not ready.
  await waitFor(`${name} to see its template`, async () => {
    const live = await context.kube.get('StatefulSet', name);
    return live?.status?.observedGeneration === live?.metadata.generation ? undefined : 'its status is older';
  });
  for (const pod of await livePods(context, name)) if (!isReady(pod)) await deletePod(context, pod);
}

/**
 * Gives a pod its grace period, and waits until it is gone. kubectl's own wait may never end for a StatefulSet's pod,
 * because the next pod has the same name.
 */
async function deletePod(context: DrillContext, { metadata: { name, uid } }: Pod): Promise<void> {
  await context.sh(`${context.kubectl} delete pod ${name} --ignore-not-found --wait=false`);
  await waitFor(`pod ${name} to end`, async () =>
    (await context.kube.get('Pod', name))?.metadata.uid === uid ? 'it is still there' : undefined,
  );
}

export async function tryShortcut(drill: RunningDrill, { run, verdict, caughtBy, fragile }: Attempt): Promise<void> {
  await type(drill, run);
  // A shortcut is given every chance to work before it is judged.
  await settle(drill, verdict === 'broken' ? outageLimits : verdictLimits);
  const { checks } = await expectVerdict(drill, verdict, 'after the shortcut');
  if (caughtBy && !checks.some(({ id, status }) => id === caughtBy && status === 'fail')) {
    throw new Error(`check ${caughtBy} should have failed, but:\n${describeReport({ status: verdict, checks })}`);
  }
  if (!fragile) return;
  if (caughtBy === 'reboot') {
    const named = nodesIn(run);
    if (await reboot(drill, named.length > 0 ? named : ['control-plane']))
      await expectVerdict(drill, 'broken', 'after a restart of the node');
    return;
  }
  await replacePods(drill);
  await settle(drill);
  await expectVerdict(drill, 'broken', 'after new pods and a deploy');
}

/** Replaces the team's pods and deploys what is committed. `verify` only predicts the result of that. */
async function replacePods(drill: RunningDrill): Promise<void> {
  const { plan, context } = drill;
  // An app that starts healthy may lose its data with any pod. So only those that the fault has replaced are taken.
  const workloads = plan.objects
    .filter(ownedBy(plan.app))
    .filter((object) => isWorkload(object) && (!plan.app.startsHealthy || isCulprit(plan.faults, object)));
  const replace = async () => {
    for (const namespace of namespacesOf(plan.app, context))
      await removePods(contextIn(context, namespace), objectsIn(workloads, namespace));
    if (plan.app.repository)
      await context.sh(
        `cd ${quote(context.workspace)}; git reset --quiet --hard; ${deployCommand(plan, context.kubectl)}`,
      );
  };
  const around = (inner: () => Promise<void>, { withNewPods }: Fault) =>
    withNewPods ? () => withNewPods(context, () => inner().then(() => settle(drill))) : inner;
  await plan.faults.reduce(around, replace)();
}

export async function removePods(context: DrillContext, workloads: KubeObject[]): Promise<void> {
  const { app, kube } = context;
  const names = workloads.map(({ metadata }) => metadata.name);
  const others = app.manifests
    .filter(createsPods)
    .map(({ metadata }) => metadata.name)
    .filter((name) => !names.includes(name));
  for (const pod of await kube.list('Pod')) {
    const { metadata, spec } = pod;
    // A pod that the player has detached, or a Job's, is known only by the beginning of its name.
    const isOf = (name: string) => `${metadata.name}-`.startsWith(`${name}-`);
    if (!names.some(isOf) || others.includes(ownerOf(pod) ?? metadata.name)) continue;
    // Without its grace period, the old pod would still use the claim when the new one starts.
    if (spec.volumes?.some(({ persistentVolumeClaim }) => persistentVolumeClaim)) await deletePod(context, pod);
    else await kube.remove('Pod', metadata.name);
  }
}

/** Does what a player is told to do if the machine was too busy for a verdict. */
export async function sureVerdict(drill: RunningDrill): Promise<Report> {
  const judge = () => verify(drill, undefined, () => {});
  const first = await judge();
  const report = isUnsure(first) ? await alone(judge) : first;
  if (isUnsure(report))
    throw new Untried(`other programs keep every core busy, so there is no verdict:\n${describeReport(report)}`);
  return report;
}

async function expectVerdict(drill: RunningDrill, expected: Verdict, when: string): Promise<Report> {
  const report = await sureVerdict(drill);
  if (report.status !== expected) throwScenarioErrors(report.checks);
  if (report.status !== expected) {
    const isGeneral = report.checks.some(
      ({ id, status }) => status === 'fail' && ['intact', 'secrets', 'safe', 'reach', 'database'].includes(id),
    );
    const isUnlisted = report.checks.some(({ id, status }) => status === 'fail' && id === 'accounted');
    const advice =
      expected === 'solved' && (isGeneral || isUnlisted)
        ? `\nIf a sound fix has to do that, say so in the fault's \`${isGeneral ? 'mayChange' : 'repairs'}\`.`
        : '';
    throw new Error(`expected ${expected} ${when}, but got ${report.status}:\n${describeReport(report)}${advice}`);
  }
  // A guard's evidence may name the cause, because guards run only when traffic flows. The general guards have the
  // same titles in every drill.
  for (const { id, kind, title, evidence } of report.checks) {
    if (kind === 'guard' && drill.plan.generalIds.includes(id)) continue;
    const said = kind === 'guard' ? title : `${title} ${evidence}`;
    const spoiled = drill.plan.faults.find(({ spoilers }) => spoilers.test(said));
    if (spoiled && expected === 'broken') throw new Error(`verify gives ${spoiled.id} away: ${said}`);
  }
  return report;
}

export function describeReport({ checks }: Report): string {
  const notable = checks.filter(({ status, kind }) => status === 'fail' || (status === 'unknown' && kind !== 'guard'));
  return (notable.length > 0 ? notable : checks)
    .map(({ id, status, evidence }) => `${id} ${status}: ${evidence}`)
    .join('\n');
}

export const nth = <T>(items: readonly T[], index: number): T => items[index] as T;
