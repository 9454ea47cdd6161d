import { chooseSupply } from '../cluster/choose.ts';
import { readCluster } from '../cluster/record.ts';
import type { Stock } from '../cluster/supply.ts';
import type { Venue } from '../drill/start.ts';
import type { Context } from './context.ts';
import { progressFor } from './progress.ts';

export function venueFor(context: Context): Venue {
  const { home, slot, options } = context;
  const progress = progressFor(context);
  const prepare = async () => {
    // A drill stays with the supply that its cluster came from, while that supply works.
    const earlier = readCluster(slot)?.tools.supply;
    const supply = await chooseSupply(home, options.supply ?? earlier).catch((error: unknown) => {
      if (options.supply || !earlier) throw error;
      return chooseSupply(home);
    });
    return supply.prepare(home, progress);
  };
  let stock: Promise<Stock> | undefined;
  return { slot, progress, stock: () => (stock ??= prepare()) };
}
