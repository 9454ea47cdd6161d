import { loaders } from '../../generated/scenarios.ts';
import type { Scenario } from '../api/scenario.ts';
import { inTrackOrder } from './tracks.ts';

/** The names of the folders in scenarios/. */
export const builtInIds = Object.keys(loaders);

/** Loads the built-in scenarios that have these ids, in the order of the tracks. */
export async function loadBuiltIn(ids = builtInIds): Promise<Scenario[]> {
  const wanted = Object.entries(loaders).filter(([id]) => ids.includes(id));
  return inTrackOrder(await Promise.all(wanted.map(async ([, load]) => (await load()).default)));
}
