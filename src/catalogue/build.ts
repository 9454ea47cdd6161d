// The last step of the build. It checks the built-in scenarios as a user's are checked, and writes their listing.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { loaders } from '../../generated/scenarios.ts';
import { listingFile, listingOf } from '../api/listing.ts';
import { mistakeAt } from '../drill/plan/scenario-error.ts';
import { loadBuiltIn } from './built-in.ts';
import { isBuiltInPool, releasedPools } from './pools.ts';
import { checkScenario } from './user/check.ts';

const root = new URL('.', import.meta.resolve('faultdrill/package.json'));

export async function writeCatalogue(): Promise<void> {
  for (const [folder, load] of Object.entries(loaders)) checkBuiltIn(folder, (await load()).default);
  const scenarios = await loadBuiltIn();
  writeFileSync(listingFile, JSON.stringify(listingOf(scenarios)));
}

function checkBuiltIn(folder: string, value: unknown): void {
  const file = fileURLToPath(new URL(`scenarios/${folder}/scenario.ts`, root));
  const { id, mystery } = checkScenario(value, file);
  if (id !== folder) throw mistakeAt({ file }, `id: must be "${folder}", the name of its folder`);
  const isOpen = (pool: string) => isBuiltInPool(pool) && (releasedPools[pool]?.includes(id) ?? true);
  if (mystery && !isOpen(mystery.pool)) {
    const next = `v${Object.keys(releasedPools).length + 1}`;
    throw mistakeAt(
      { file },
      `mystery.pool: must be "${next}". A released pool cannot get new faults, or its seeds would change`,
    );
  }
}
