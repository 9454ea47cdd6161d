import { prepareSlot } from '../../drill/start.ts';
import type { Context } from '../context.ts';
import { answer } from '../print.ts';
import { venueFor } from '../venue.ts';

export async function run(context: Context): Promise<void> {
  const { tools, images, kubernetes } = await prepareSlot(venueFor(context));
  const value = { supply: tools.supply, kubernetes, images: Object.values(images).map(({ name }) => name) };
  const flag = context.options.kubernetes ? ` --kubernetes ${kubernetes}` : '';
  answer(
    context,
    value,
    () => `Ready, on the ${tools.supply} supply. \`faultdrill play${flag}\` needs no network from here on.`,
  );
}
