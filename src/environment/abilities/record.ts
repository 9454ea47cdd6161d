// The last result of each ability. Each has a file of its own, because several drills may start at once.
import { join } from 'node:path';
import type { Difference } from '../../../verifiers/guards/difference.ts';
import type { Home } from '../../cluster/home.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import { type Ability, type AbilityId, abilityIds, stopsDrills } from './ability.ts';

/** `machine` is a digest of what the result depends on. */
type Recorded = Ability & { machine?: string };

const file = (home: Home, id: AbilityId): string => join(home.state, 'abilities', `${id}.json`);

export const readAbility = (home: Home, id: AbilityId): Recorded | undefined => readRecord(file(home, id));

/** An ability that could not be tried keeps its last result. */
export async function recordAbilities(home: Home, results: Ability[], machine?: string): Promise<void> {
  const known = results.filter(({ status }) => status !== 'unknown');
  await Promise.all(known.map((result) => writeRecord<Recorded>(file(home, result.id), { ...result, machine })));
}

export const missingAbilities = (home: Home): AbilityId[] =>
  abilityIds.flatMap((id) => readAbility(home, id) ?? []).flatMap((last) => (stopsDrills(last) ? last.id : []));

export const untouchedDifferences = (home: Home): Difference[] => readAbility(home, 'guards')?.differences ?? [];
