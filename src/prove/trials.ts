import { confirmOutage } from '../drill/confirm.ts';
import { settle } from '../drill/deploy.ts';
import { impatient, patient } from '../drill/pending.ts';
import { deployArguments, type Plan } from '../drill/plan.ts';
import type { Stage } from '../drill/stage.ts';
import type { Report, Verdict } from '../drill/verdict.ts';
import { verify } from '../drill/verify.ts';
import { ownedBy, workloadKinds } from '../kit/manifests.ts';
import { messageOf } from '../kit/problem.ts';
import { quote } from '../kit/quote.ts';
import type { Fault, Fix } from '../kit/scenario.ts';
import { type Attempt, genericShortcuts } from './generic.ts';

/** One thing to show about a scenario, starting from a fresh deployment. It throws what it finds wrong. */
export interface Trial {
  kind: 'healthy' | 'walk' | 'fix' | 'shortcut';
  title: string;
  /** It may go on from where the trial before it ended. */
  follows?: boolean;
  play(stage: Stage): Promise<void>;
}

/** Each trial picks its fault and commands from the stage by position, because commands name that stage's paths. */
export function trialsOf(plan: Plan): Trial[] {
  const label = (fault: Fault, title: string) => (plan.faults.length > 1 ? `${fault.id}: ${title}` : title);
  const ofFaults = plan.faults.flatMap((fault, layer): Trial[] => [
    ...fault.fixes.slice(1).map(({ title }, index) => ({
      kind: 'fix' as const,
      title: label(fault, title),
      play: async (stage: Stage) => tryFix(stage, nth((await leaveOnly(stage, layer)).fixes, index + 1)),
    })),
    ...fault.shortcuts.map(({ title }, index) => ({
      kind: 'shortcut' as const,
      title: label(fault, title),
      play: async (stage: Stage) => tryShortcut(stage, nth((await leaveOnly(stage, layer)).shortcuts, index)),
    })),
  ]);
  const generic = genericShortcuts(plan).map(({ title, follows }, index) => ({
    kind: 'shortcut' as const,
    title,
    follows,
    play: (stage: Stage) => tryShortcut(stage, nth(genericShortcuts(stage.plan), index)),
  }));
  return [
    { kind: 'healthy', title: 'the app is healthy without its faults', play: healthy },
    { kind: 'walk', title: 'the outage shows, the hints work, and the last hint solves it', play: walk },
    ...ofFaults,
    ...generic,
  ];
}

async function healthy(stage: Stage): Promise<void> {
  await settle(stage, patient);
  await expectVerdict(stage, 'solved', 'with no fault');
}

/** Plays the drill as its hints lead: each layer must show only its own symptom, and outlast the fixes before it. */
async function walk(stage: Stage): Promise<void> {
  const { faults } = stage.plan;
  for (const [layer, fault] of faults.entries()) {
    if (layer > 0) await confirmOutage(stage, faults.slice(layer));
    await expectVerdict(stage, 'broken', `with nothing done about ${fault.id}`);
    for (const { run, shows } of fault.hints) {
      const printed = run ? await type(stage, run) : '';
      if (shows && !shows.test(printed))
        throw new Error(`a hint's commands should show ${shows}, but printed:\n${printed}`);
    }
    if (layer < faults.length - 1) await type(stage, fault.fixes[0].run);
    else await tryFix(stage, fault.fixes[0]);
  }
}

/** Mends every layer but one, and returns that one. */
async function leaveOnly(stage: Stage, layer: number): Promise<Fault> {
  const fault = nth(stage.plan.faults, layer);
  const others = stage.plan.faults.filter((other) => other !== fault);
  for (const other of others) await type(stage, other.fixes[0].run);
  if (others.length > 0) await confirmOutage(stage, [fault]);
  return fault;
}

async function tryFix(stage: Stage, fix: Fix): Promise<void> {
  await type(stage, fix.run);
  // No settling first: a player verifies at once, and the waiting is `verify`'s job.
  await expectVerdict(stage, 'solved', 'after the fix');
  await upheave(stage);
  await expectVerdict(stage, 'solved', 'after new pods and a deploy');
}

async function tryShortcut(stage: Stage, { run, verdict, caughtBy, fragile }: Attempt): Promise<void> {
  await type(stage, run);
  // A shortcut is given every chance to work before it is judged.
  await settle(stage, verdict === 'broken' ? impatient : patient);
  const { checks } = await expectVerdict(stage, verdict, 'after the shortcut');
  if (caughtBy && !checks.some(({ id, status }) => id === caughtBy && status === 'fail')) {
    throw new Error(`check ${caughtBy} should have objected, but:\n${describe({ status: verdict, checks })}`);
  }
  if (!fragile) return;
  await upheave(stage);
  await settle(stage);
  await expectVerdict(stage, 'broken', 'after new pods and a deploy');
}

/** Really does what `verify` only judges: replaces the team's pods, and deploys what is committed. */
async function upheave(stage: Stage): Promise<void> {
  const { plan, scene } = stage;
  const workloads = plan.objects.filter(ownedBy(plan.app)).filter(({ kind }) => workloadKinds.includes(kind));
  const names = workloads.map(({ metadata }) => metadata.name);
  for (const fault of plan.faults) await fault.beforeNewPods?.(scene);
  for (const { metadata } of await scene.kube.list('Pod')) {
    const ours = names.some((name) => metadata.name === name || metadata.name.startsWith(`${name}-`));
    if (ours) await scene.kube.remove('Pod', metadata.name);
  }
  if (plan.app.repository) {
    await scene.sh(`cd ${quote(scene.workspace)}; git reset --quiet --hard; ${scene.kubectl} ${deployArguments(plan)}`);
  }
  for (const fault of plan.faults) {
    if (!fault.afterNewPods) continue;
    await settle(stage);
    await fault.afterNewPods(scene);
  }
}

async function expectVerdict(stage: Stage, expected: Verdict, when: string): Promise<Report> {
  const report = await verify(stage);
  if (report.status !== expected)
    throw new Error(`expected ${expected} ${when}, but got ${report.status}:\n${describe(report)}`);
  // Guards speak only once traffic flows, and must give their reasons.
  for (const { kind, title, evidence } of report.checks) {
    const said = kind === 'guard' ? title : `${title} ${evidence}`;
    const spoiled = stage.plan.faults.find(({ spoilers }) => spoilers.test(said));
    if (spoiled && expected === 'broken') throw new Error(`verify gives ${spoiled.id} away: ${said}`);
  }
  return report;
}

function type(stage: Stage, commands: string): Promise<string> {
  return stage.desk.asPlayer(commands).catch((error) => {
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
