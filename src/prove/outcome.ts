import type { Way } from './by-hand/ways.ts';
import type { Shard } from './choose.ts';
import type { Mutated } from './mutations/play.ts';
import type { Trial } from './trials.ts';

export interface Outcome {
  scenario: string;
  seed: number;
  faults: string[];
  kind: Trial['kind'];
  title: string;
  /** The ways in which objects were changed by hand. A fix that changes none with kubectl has none. */
  ways: Way[];
  ok: boolean;
  seconds: number;
  problem?: string;
  /** Set if the trial failed because code in a user's scenario threw, or the API server refused its manifests. */
  scenarioError?: true;
  /** Why it could not be tried. It then fails nothing, and proves nothing. */
  untried?: string;
  /** For a mutation: the change, its verdict and the truth. */
  mutation?: Mutated;
  /** Its problem before the proof was resumed. */
  failedBefore?: string;
}

/** What was proved. Only results that agree in all of this can be put together. */
export interface Basis {
  /** A digest of faultdrill's own code, and of the user's scenarios. */
  code: string;
  /** A digest of the scenarios and trials that were chosen, in all shards. */
  chosen: string;
  seed: number;
  kubernetes?: string;
  /** How many of the user's scenarios could not be loaded, and so were not proved. */
  refused: number;
}

export interface Proof extends Basis {
  format: 1;
  ok: boolean;
  /** It is missing if the proof is whole. */
  shard?: Shard;
  fixesAccepted: number;
  shortcutsRefused: number;
  trials: Outcome[];
}

export const hasPassed = ({ ok, untried }: Outcome): boolean => ok && !untried;

export function proofOf(basis: Basis, trials: Outcome[], shard?: Shard): Proof {
  const passed = (...kinds: Outcome['kind'][]) => trials.filter((each) => hasPassed(each) && kinds.includes(each.kind));
  return {
    format: 1,
    ok: trials.every(({ ok }) => ok),
    ...basis,
    shard,
    fixesAccepted: passed('walk', 'fix').length,
    shortcutsRefused: passed('shortcut').length,
    trials,
  };
}
