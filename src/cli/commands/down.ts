import { drillDirectories, purgeSupplies } from '../../cluster/lifecycle/remove.ts';
import { tearDown } from '../../drill/lifecycle/stop.ts';
import { exit, Problem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { printResult } from '../output/print.ts';
import { progressFor } from '../output/spinner.ts';

export async function run(context: CommandContext): Promise<void> {
  const { home, options } = context;
  if (options.purge && options.drill) {
    throw new Problem(
      '--purge removes the images and tools that all drills share, so it cannot be used with --drill.',
      'Leave out --drill, or leave out --purge.',
      exit.usage,
    );
  }
  const directories = drillDirectories(home).filter(({ name }) => (options.drill ?? name) === name);
  await tearDown(home, directories, progressFor(context));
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
