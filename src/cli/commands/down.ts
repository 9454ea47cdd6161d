import { purgeSupplies, slotsOf } from '../../cluster/remove.ts';
import { tearDown } from '../../drill/stop.ts';
import { exit, Problem } from '../../kit/problem.ts';
import type { Context } from '../context.ts';
import { answer } from '../print.ts';
import { progressFor } from '../progress.ts';

export async function run(context: Context): Promise<void> {
  const { home, options } = context;
  if (options.purge && options.drill) {
    throw new Problem('--purge removes what all drills share.', 'Leave out --drill, or leave out --purge.', exit.usage);
  }
  const slots = slotsOf(home).filter(({ name }) => (options.drill ?? name) === name);
  await tearDown(home, slots, progressFor(context));
  if (options.purge) await purgeSupplies(home);
  const kept = options.purge ? 'Your drill history is kept.' : 'Built images and your drill history are kept.';
  const what = options.drill ? `Drill "${options.drill}" has no cluster now.` : 'Nothing of faultdrill is running.';
  answer(context, { drills: slots.map(({ name }) => name), purged: Boolean(options.purge) }, () => `${what} ${kept}`);
}
