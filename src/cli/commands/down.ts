import { existsSync } from 'node:fs';
import { drillDirectories, purgeSupplies } from '../../cluster/lifecycle/remove.ts';
import { formerHome, removeUnrecorded } from '../../cluster/lifecycle/unrecorded.ts';
import { tearDown } from '../../drill/lifecycle/stop.ts';
import { eventFolder, eventId, teamDirectories } from '../../gameday/event/state.ts';
import { isHeld } from '../../util/lock.ts';
import { UsageProblem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { printResult } from '../output/print.ts';
import { progressFor } from '../output/spinner.ts';

export async function run(context: CommandContext): Promise<void> {
  const { home, options } = context;
  if (options.event !== undefined) return removeEvent(context, options.event);
  if (options.purge && options.drill) {
    throw new UsageProblem(
      '--purge removes the images and tools that all drills share, so it cannot be used with --drill.',
      'Leave out --drill, or leave out --purge.',
    );
  }
  const directories = drillDirectories(home).filter(({ name }) => (options.drill ?? name) === name);
  const formerHomes = new Map(directories.flatMap((each) => formerHome(each) ?? []).map((each) => [each.id, each]));
  await tearDown(home, directories, progressFor(context));
  if (!options.drill) for (const each of [home, ...formerHomes.values()]) await removeUnrecorded(each);
  if (options.purge) await purgeSupplies(home);
  const kept = options.purge ? 'Your drill history is kept.' : 'Built images and your drill history are kept.';
  const removed = options.drill
    ? `Drill "${options.drill}" has no cluster now.`
    : 'Everything that faultdrill started has been removed.';
  printResult(
    context,
    { drills: directories.map(({ name }) => name), purged: Boolean(options.purge) },
    () => `${removed} ${kept}`,
  );
}

async function removeEvent(context: CommandContext, file: string): Promise<void> {
  const { home, options } = context;
  const id = eventId(file);
  if (options.purge || options.drill)
    throw new UsageProblem('--event cannot be used with --purge or --drill.', 'Give only one of them.');
  if (!existsSync(eventFolder(home, id)))
    throw new UsageProblem(
      `No game day was started from ${file}.`,
      'Give the path that `faultdrill gameday` got. The file itself may be gone.',
    );
  if (await isHeld(eventFolder(home, id)))
    throw new UsageProblem(
      'This game day is being served.',
      "Finish it on the facilitator's page, or stop its server first.",
    );
  const directories = teamDirectories(home, id);
  await tearDown(home, directories, progressFor(context));
  printResult(
    context,
    { drills: directories.map(({ name }) => name), purged: false },
    () => 'Everything that this game day created has been removed. Its results and your own drills are kept.',
  );
}
