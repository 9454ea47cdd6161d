import { prepareSlot } from '../../drill/start.ts';
import type { Context } from '../context.ts';
import { answer } from '../print.ts';
import { venueFor } from '../venue.ts';

export async function run(context: Context): Promise<void> {
  const { tools, images } = await prepareSlot(venueFor(context));
  const value = { supply: tools.supply, images: Object.values(images).map(({ name }) => name) };
  answer(
    context,
    value,
    () => `Ready, on the ${tools.supply} supply. \`faultdrill play\` needs no network from here on.`,
  );
}
