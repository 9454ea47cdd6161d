import type { Fault, Fix } from '../api/fault.ts';
import { ownedBy } from '../api/manifests.ts';
import { deployArguments, type Plan } from '../drill/plan/plan.ts';
import type { RunningDrill } from '../drill/running.ts';
import type { Report, Verdict } from '../drill/store/verdict.ts';
import { confirmOutage, throwScenarioErrors } from '../drill/verify/confirm.ts';
import { outageLimits, verdictLimits } from '../drill/verify/pending.ts';
import { settle } from '../drill/verify/settle.ts';
import { verify } from '../drill/verify/verify.ts';
import { isWorkload } from '../kube/kinds.ts';
import { messageOf } from '../util/problem.ts';
import { quote } from '../util/quote.ts';
import { type Attempt, genericShortcuts } from './generic.ts';

/** One thing to prove about a scenario, starting from a new deployment. `play` throws if it is not true. */
export interface Trial {
  kind: 'healthy' | 'walk' | 'fix' | 'shortcut';
  title: string;
  /** Set if it can continue from the state that the previous trial left. */
  follows?: boolean;
  play(drill: RunningDrill): Promise<void>;
}

/** Each trial takes its fault and commands from the running drill by position, because commands contain that drill's paths. */
export function trialsOf(plan: Plan): Trial[] {
  const label = (fault: Fault, title: string) => (plan.faults.length > 1 ? `${fault.id}: ${title}` : title);
  const ofFaults = plan.faults.flatMap((fault, layer): Trial[] => [
    ...fault.fixes.slice(1).map(({ title }, index) => ({
      kind: 'fix' as const,
      title: label(fault, title),
      play: async (drill: RunningDrill) => tryFix(drill, nth((await leaveOnly(drill, layer)).fixes, index + 1)),
    })),
    ...fault.shortcuts.map(({ title }, index) => ({
      kind: 'shortcut' as const,
      title: label(fault, title),
      play: async (drill: RunningDrill) => tryShortcut(drill, nth((await leaveOnly(drill, layer)).shortcuts, index)),
    })),
  ]);
  const generic = genericShortcuts(plan).map(({ title, follows }, index) => ({
    kind: 'shortcut' as const,
    title,
    follows,
    play: (drill: RunningDrill) => tryShortcut(drill, nth(genericShortcuts(drill.plan), index)),
  }));
  return [
    { kind: 'healthy', title: 'the app is healthy without its faults', play: healthy },
    { kind: 'walk', title: 'the outage shows, the hints work, and the last hint solves it', play: walk },
    ...ofFaults,
    ...generic,
  ];
}

async function healthy(drill: RunningDrill): Promise<void> {
  await settle(drill, verdictLimits);
  await expectVerdict(drill, 'solved', 'with no fault');
}

/** Plays the drill as its hints lead: each fault must show only its own symptom, and survive the fixes before it. */
async function walk(drill: RunningDrill): Promise<void> {
  const { faults } = drill.plan;
  for (const [layer, fault] of faults.entries()) {
    if (layer > 0) await confirmOutage(drill, faults.slice(layer));
    await expectVerdict(drill, 'broken', `with nothing done about ${fault.id}`);
    for (const { run, shows } of fault.hints) {
      const printed = run ? await type(drill, run) : '';
      if (shows && !shows.test(printed))
        throw new Error(`a hint's commands should show ${shows}, but printed:\n${printed}`);
    }
    if (layer < faults.length - 1) await type(drill, fault.fixes[0].run);
    else await tryFix(drill, fault.fixes[0]);
  }
}

/** Fixes every fault but one, and returns that one. */
async function leaveOnly(drill: RunningDrill, layer: number): Promise<Fault> {
  const fault = nth(drill.plan.faults, layer);
  const others = drill.plan.faults.filter((other) => other !== fault);
  for (const other of others) await type(drill, other.fixes[0].run);
  if (others.length > 0) await confirmOutage(drill, [fault]);
  return fault;
}

async function tryFix(drill: RunningDrill, fix: Fix): Promise<void> {
  await type(drill, fix.run);
  // This does not wait for the pods. A player verifies at once, and `verify` must do the waiting.
  await expectVerdict(drill, 'solved', 'after the fix');
  await replacePods(drill);
  await expectVerdict(drill, 'solved', 'after new pods and a deploy');
}

async function tryShortcut(drill: RunningDrill, { run, verdict, caughtBy, fragile }: Attempt): Promise<void> {
  await type(drill, run);
  // A shortcut is given every chance to work before it is judged.
  await settle(drill, verdict === 'broken' ? outageLimits : verdictLimits);
  const { checks } = await expectVerdict(drill, verdict, 'after the shortcut');
  if (caughtBy && !checks.some(({ id, status }) => id === caughtBy && status === 'fail')) {
    throw new Error(`check ${caughtBy} should have failed, but:\n${describe({ status: verdict, checks })}`);
  }
  if (!fragile) return;
  await replacePods(drill);
  await settle(drill);
  await expectVerdict(drill, 'broken', 'after new pods and a deploy');
}

/** Replaces the team's pods and deploys what is committed. `verify` only predicts the result of that. */
async function replacePods(drill: RunningDrill): Promise<void> {
  const { plan, context } = drill;
  const workloads = plan.objects.filter(ownedBy(plan.app)).filter(isWorkload);
  const names = workloads.map(({ metadata }) => metadata.name);
  for (const fault of plan.faults) await fault.beforeNewPods?.(context);
  for (const { metadata } of await context.kube.list('Pod')) {
    const ours = names.some((name) => metadata.name === name || metadata.name.startsWith(`${name}-`));
    if (ours) await context.kube.remove('Pod', metadata.name);
  }
  if (plan.app.repository) {
    await context.sh(
      `cd ${quote(context.workspace)}; git reset --quiet --hard; ${context.kubectl} ${deployArguments(plan)}`,
    );
  }
  for (const fault of plan.faults) {
    if (!fault.afterNewPods) continue;
    await settle(drill);
    await fault.afterNewPods(context);
  }
}

async function expectVerdict(drill: RunningDrill, expected: Verdict, when: string): Promise<Report> {
  const report = await verify(drill);
  if (report.status !== expected) throwScenarioErrors(report.checks);
  if (report.status !== expected)
    throw new Error(`expected ${expected} ${when}, but got ${report.status}:\n${describe(report)}`);
  // A guard's evidence may name the cause, because guards run only when traffic flows.
  for (const { kind, title, evidence } of report.checks) {
    const said = kind === 'guard' ? title : `${title} ${evidence}`;
    const spoiled = drill.plan.faults.find(({ spoilers }) => spoilers.test(said));
    if (spoiled && expected === 'broken') throw new Error(`verify gives ${spoiled.id} away: ${said}`);
  }
  return report;
}

function type(drill: RunningDrill, commands: string): Promise<string> {
  return drill.shell.asPlayer(commands).catch((error) => {
    throw new Error(`these commands failed:\n${commands}\n${messageOf(error)}`);
  });
}

function describe({ checks }: Report): string {
  const notable = checks.filter(({ status, kind }) => status === 'fail' || (status === 'unknown' && kind !== 'guard'));
  return (notable.length > 0 ? notable : checks)
    .map(({ id, status, evidence }) => `${id} ${status}: ${evidence}`)
    .join('\n');
}

const nth = <T>(items: readonly T[], index: number): T => items[index] as T;
