import { originalContainers, withLiveVersions } from '../../verifiers/guards/app/versions.ts';
import type { Fault } from '../api/fault.ts';
import type { Plan } from '../drill/plan/plan.ts';
import type { RunningDrill } from '../drill/running.ts';
import { cheatsOf } from './cheats.ts';
import { genericShortcuts } from './generic.ts';
import { fixAll, healthy, leaveOnly, nth, tryCheat, tryFix, tryShortcut, walk } from './play.ts';
import type { Player } from './player.ts';

/** One thing to prove about a scenario, starting from a new deployment. `play` throws if it is not true. */
export interface Trial {
  kind: 'healthy' | 'walk' | 'fix' | 'shortcut';
  title: string;
  /** Set if it can continue from the state that the previous trial left. */
  follows?: boolean;
  play(drill: RunningDrill, player: Player): Promise<void>;
}

/** Each trial takes its fault and commands from the running drill by position, because commands contain that drill's paths. */
export function trialsOf(plan: Plan): Trial[] {
  const label = (fault: Fault, title: string) => (plan.faults.length > 1 ? `${fault.id}: ${title}` : title);
  const ofFaults = plan.faults.flatMap((fault, layer): Trial[] => [
    ...fault.fixes.slice(1).map(({ title }, index) => ({
      kind: 'fix' as const,
      title: label(fault, title),
      play: async (drill: RunningDrill, player: Player) =>
        tryFix(drill, player, nth((await leaveOnly(drill, layer)).fixes, index + 1)),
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
  const cheats = cheatsOf(plan).map(({ title }, index) => ({
    kind: 'shortcut' as const,
    title: `fix it, and ${title}`,
    follows: index > 0,
    async play(drill: RunningDrill, player: Player) {
      if (index === 0) await fixAll(drill, player);
      const { app, desired } = drill.plan;
      const containers = await withLiveVersions(drill.context, originalContainers(app, desired));
      // The fix may have moved the container out of its workload, and then nothing is left to cheat on.
      const cheat = cheatsOf(
        drill.plan,
        containers.filter(({ live }) => live),
      ).find((each) => each.title === title);
      if (cheat) await tryCheat(drill, cheat);
    },
  }));
  return [
    { kind: 'healthy', title: 'the app is healthy without its faults', play: healthy },
    { kind: 'walk', title: 'the outage shows, the hints work, and the last hint solves it', play: walk },
    ...ofFaults,
    ...generic,
    ...cheats,
  ];
}
