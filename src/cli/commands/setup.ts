import { prepareSlot } from '../../drill/lifecycle/start.ts';
import type { CommandContext } from '../context.ts';
import { printResult } from '../output/print.ts';
import { venueFor } from './shared/drill-options.ts';

export async function run(context: CommandContext): Promise<void> {
  const { tools, images, kubernetes } = await prepareSlot(venueFor(context));
  const value = { supply: tools.supply, kubernetes, images: Object.values(images).map(({ name }) => name) };
  const flag = context.options.kubernetes ? ` --kubernetes ${kubernetes}` : '';
  printResult(
    context,
    value,
    () => `Ready, on the ${tools.supply} supply. \`faultdrill play${flag}\` needs no network from here on.`,
  );
}
