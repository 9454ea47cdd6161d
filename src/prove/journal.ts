// Keeps the outcomes of a proof, so that it can be resumed.
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../cluster/home.ts';
import type { Choice } from '../drill/store/events.ts';
import { digest } from '../util/digest.ts';
import { readRecord, writeRecord } from '../util/stored.ts';
import type { Outcome } from './outcome.ts';
import type { Trial } from './trials.ts';

export interface Journal {
  /** The last outcome of each trial of the scenario. */
  read(choice: Choice): Outcome[];
  add(choice: Choice, outcomes: Outcome[]): Promise<void>;
}

const keptDays = 30;

export const isOf =
  ({ kind, title }: Pick<Trial, 'kind' | 'title'>) =>
  (outcome: Outcome): boolean =>
    outcome.kind === kind && outcome.title === title;

/** Proofs share a journal only if they agree in `conditions`. Each scenario has a file, so shards can run side by side. */
export function openJournal({ state }: Home, conditions: unknown): Journal {
  const all = join(state, 'proofs');
  for (const name of existsSync(all) ? readdirSync(all) : [])
    if (Date.now() - statSync(join(all, name)).mtimeMs > keptDays * 86_400_000)
      rmSync(join(all, name), { recursive: true });

  const fileOf = ({ scenario, seed, drawn = [] }: Choice) =>
    join(all, digest(JSON.stringify(conditions)), `${scenario}-${digest(`${seed}`, ...drawn)}.json`);
  const known = new Map<string, Outcome[]>();
  const read = (choice: Choice) => known.get(fileOf(choice)) ?? readRecord<Outcome[]>(fileOf(choice)) ?? [];
  return {
    read,
    add(choice, outcomes) {
      const kept = [...read(choice).filter((earlier) => !outcomes.some(isOf(earlier))), ...outcomes];
      known.set(fileOf(choice), kept);
      return writeRecord(fileOf(choice), kept);
    },
  };
}
