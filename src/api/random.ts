import { digest } from '../util/digest.ts';

/** Choices that depend only on the seed and a key, so adding one choice never changes another. */
export interface SeededRandom {
  /** Picks one option. Seed 0 picks the first. */
  pick<T>(key: string, options: readonly [T, ...T[]]): T;
  /** A whole number from `min` to `max`, both included. Seed 0 gives `usual`. */
  number(key: string, usual: number, min: number, max: number): number;
  /** Shuffles for every seed, 0 included. */
  shuffle<T>(key: string, items: readonly T[]): T[];
}

/** Returns the choices for a seed. A released seed gives the same choices in every later release. */
export function drawFrom(seed: number): SeededRandom {
  const roll = (key: string): number => Number.parseInt(digest(String(seed), key), 16);
  return {
    pick: (key, options) => options[seed === 0 ? 0 : roll(key) % options.length] ?? options[0],
    number: (key, usual, min, max) => (seed === 0 ? usual : min + (roll(key) % (max - min + 1))),
    shuffle: (key, items) =>
      items
        .map((item, index) => ({ item, order: roll(`${key}/${index}`) }))
        .sort((a, b) => a.order - b.order)
        .map(({ item }) => item),
  };
}
