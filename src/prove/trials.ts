import { originalContainers, withLiveVersions } from '../../verifiers/guards/app/versions.ts';
import type { Fault } from '../api/fault.ts';
import { Manifests } from '../api/manifests.ts';
import type { Plan } from '../drill/plan/plan.ts';
import type { RunningDrill } from '../drill/running.ts';
import { cheatsOf } from './cheats.ts';
import { type Attempt, genericShortcuts } from './generic.ts';
import type { Mutated } from './mutations/play.ts';
import { fixAll, healthy, leaveOnly, nth, tryCheat, tryFix, tryShortcut, walk } from './play.ts';
import type { Player } from './player.ts';
import { Untried } from './untried.ts';

/** One thing to prove about a scenario. `play` throws if it is not true. */
export interface Trial {
  kind: 'healthy' | 'walk' | 'solve' | 'fix' | 'shortcut' | 'mutation';
  title: string;
  /** For a cheat: all that its result depends on. Of the trials that have the same, one is enough. */
  tellsApart?: string;
  play(drill: RunningDrill, player: Player, report: (mutation: Mutated) => void): Promise<void>;
}

/** Trials that need one deployment, because each can continue from the state that the one before it left. */
export type Run = Trial[];

/** Each trial takes its fault and commands from the running drill by position, because commands contain that drill's paths. */
export function runsOf(plan: Plan): Run[] {
  const [undo, restart, onApp] = (['undo', 'restart', undefined] as const).map((move) => genericTrials(plan, move));
  const solved = [
    { kind: 'solve', title: 'the last hint solves it, typed as it is written', play: fixAll } as const,
    ...cheats(plan),
  ];
  // A restart that changes nothing leaves the outage for the next trials. But it may lose what was put into running pods.
  const isStillBroken =
    !plan.faults.some(({ inject }) => inject) &&
    genericShortcuts(plan).some(({ move, verdict }) => move === 'restart' && verdict === 'broken');
  const runs: Run[] = [
    [{ kind: 'healthy', title: 'the app is healthy without its faults', play: healthy }],
    [{ kind: 'walk', title: 'the outage shows, the hints work, and the last hint solves it', play: walk }],
    ...plan.faults.flatMap((fault, layer) => ownTrials(plan, fault, layer)).map((trial) => [trial]),
    undo ?? [],
    onApp ?? [],
    ...(isStillBroken ? [[...(restart ?? []), ...solved]] : [restart ?? [], solved]),
  ];
  // The journal knows a trial by its title, so a second one with the same title gets a number.
  const titles: string[] = [];
  const numbered = (trial: Trial): Trial => {
    const earlier = titles.filter((title) => title === trial.title).length;
    titles.push(trial.title);
    return earlier > 0 ? { ...trial, title: `${trial.title} (${earlier + 1})` } : trial;
  };
  return runs.filter(({ length }) => length > 0).map((run) => run.map(numbered));
}

function ownTrials({ faults }: Plan, { id, fixes, shortcuts }: Fault, layer: number): Trial[] {
  const label = (title: string) => (faults.length > 1 ? `${id}: ${title}` : title);
  return [
    ...fixes.slice(1).map(
      ({ title }, index): Trial => ({
        kind: 'fix',
        title: label(title),
        play: async (drill, player) => tryFix(drill, player, nth((await leaveOnly(drill, layer)).fixes, index + 1)),
      }),
    ),
    ...shortcuts.map(
      ({ title }, index): Trial => ({
        kind: 'shortcut',
        title: label(title),
        play: async (drill) => tryShortcut(drill, nth((await leaveOnly(drill, layer)).shortcuts, index)),
      }),
    ),
  ];
}

/**
 * What a restart or a rollback does depends on the fault. The other shortcuts are judged by the app's checks alone, as
 * long as the fault is one that they get around.
 */
function genericTrials(plan: Plan, wanted: Attempt['move']): Trial[] {
  const isBypassed = plan.faults.every(({ hop }) => ['service', 'endpoints', 'process'].includes(hop));
  return genericShortcuts(plan).flatMap(({ title, move }, index): Trial[] => {
    const play = (drill: RunningDrill) => tryShortcut(drill, nth(genericShortcuts(drill.plan), index));
    return move === wanted
      ? [{ kind: 'shortcut', title, tellsApart: move ? undefined : `${title} ${appOf(plan)} ${isBypassed}`, play }]
      : [];
  });
}

/** Apps that differ only in their names, ports and numbers count as one. */
function appOf({ app }: Plan): string {
  const { image, args } = new Manifests(app.manifests, app.target).container();
  return JSON.stringify([app.target.kind, image, args, app.checks.map(({ id }) => id)]);
}

/** A guard excuses what a fault's hook has changed on the node, so each such fault can tell a cheat apart. */
function clusterOf({ scenario: { nodes = 1 }, faults }: Plan): string {
  const onNode = faults.filter(({ needs, inject }) => inject && needs?.includes('node'));
  return JSON.stringify([nodes > 1, onNode.map(({ id }) => id)]);
}

function cheats(plan: Plan): Trial[] {
  return cheatsOf(plan).map(({ kind, title, isOnApp }) => ({
    kind: 'shortcut',
    title: `fix it, and ${title}`,
    tellsApart: `${kind} ${isOnApp ? appOf(plan) : clusterOf(plan)}`,
    async play(drill) {
      const { app, desired } = drill.plan;
      const containers = await withLiveVersions(drill.context, originalContainers(app, desired));
      const live = containers.filter(({ live }) => live);
      const cheat = cheatsOf(drill.plan, live).find((each) => each.title === title);
      if (!cheat) throw new Untried('the fix has removed what this cheat changes');
      await tryCheat(drill, cheat);
    },
  }));
}
