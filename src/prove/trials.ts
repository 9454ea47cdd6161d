import { ownedBy, workloadKinds } from '../api/manifests.ts';
import type { Fault, Fix } from '../api/scenario.ts';
import { settle } from '../drill/lifecycle/apply.ts';
import { deployArguments, type Plan } from '../drill/plan/plan.ts';
import type { RunningDrill } from '../drill/running.ts';
import { confirmOutage } from '../drill/verify/confirm.ts';
import { outageLimits, verdictLimits } from '../drill/verify/pending.ts';
import type { Report, Verdict } from '../drill/verify/verdict.ts';
import { verify } from '../drill/verify/verify.ts';
import { messageOf } from '../util/problem.ts';
import { quote } from '../util/quote.ts';
import { type Attempt, genericShortcuts } from './generic.ts';

/** One thing to show about a scenario, starting from a fresh deployment. It throws what it finds wrong. */
export interface Trial {
  kind: 'healthy' | 'walk' | 'fix' | 'shortcut';
  title: string;
  /** It may go on from where the trial before it ended. */
  follows?: boolean;
  play(drill: RunningDrill): Promise<void>;
}

/** Each trial picks its fault and commands from the stage by position, because commands name that stage's paths. */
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

/** Plays the drill as its hints lead: each layer must show only its own symptom, and outlast the fixes before it. */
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

/** Mends every layer but one, and returns that one. */
async function leaveOnly(drill: RunningDrill, layer: number): Promise<Fault> {
  const fault = nth(drill.plan.faults, layer);
  const others = drill.plan.faults.filter((other) => other !== fault);
  for (const other of others) await type(drill, other.fixes[0].run);
  if (others.length > 0) await confirmOutage(drill, [fault]);
  return fault;
}

async function tryFix(drill: RunningDrill, fix: Fix): Promise<void> {
  await type(drill, fix.run);
  // No settling first: a player verifies at once, and the waiting is `verify`'s job.
  await expectVerdict(drill, 'solved', 'after the fix');
  await upheave(drill);
  await expectVerdict(drill, 'solved', 'after new pods and a deploy');
}

async function tryShortcut(drill: RunningDrill, { run, verdict, caughtBy, fragile }: Attempt): Promise<void> {
  await type(drill, run);
  // A shortcut is given every chance to work before it is judged.
  await settle(drill, verdict === 'broken' ? outageLimits : verdictLimits);
  const { checks } = await expectVerdict(drill, verdict, 'after the shortcut');
  if (caughtBy && !checks.some(({ id, status }) => id === caughtBy && status === 'fail')) {
    throw new Error(`check ${caughtBy} should have objected, but:\n${describe({ status: verdict, checks })}`);
  }
  if (!fragile) return;
  await upheave(drill);
  await settle(drill);
  await expectVerdict(drill, 'broken', 'after new pods and a deploy');
}

/** Really does what `verify` only judges: replaces the team's pods, and deploys what is committed. */
async function upheave(drill: RunningDrill): Promise<void> {
  const { plan, context } = drill;
  const workloads = plan.objects.filter(ownedBy(plan.app)).filter(({ kind }) => workloadKinds.includes(kind));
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
  if (report.status !== expected)
    throw new Error(`expected ${expected} ${when}, but got ${report.status}:\n${describe(report)}`);
  // Guards speak only once traffic flows, and must give their reasons.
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
