import { digest } from '../util/digest.ts';

/** Choices that follow from a seed and a key alone, so adding one choice never shifts another. Seed 0 is the textbook. */
export interface SeededRandom {
  /** The first option is the textbook one. */
  pick<T>(key: string, options: readonly [T, ...T[]]): T;
  /** A whole number from `min` to `max`, both included. */
  number(key: string, textbook: number, min: number, max: number): number;
  /** Shuffles for every seed, 0 included. */
  shuffle<T>(key: string, items: readonly T[]): T[];
}

export function drawFrom(seed: number): SeededRandom {
  const roll = (key: string): number => Number.parseInt(digest(String(seed), key), 16);
  return {
    pick: (key, options) => options[seed === 0 ? 0 : roll(key) % options.length] ?? options[0],
    number: (key, textbook, min, max) => (seed === 0 ? textbook : min + (roll(key) % (max - min + 1))),
    shuffle: (key, items) =>
      items
        .map((item, index) => ({ item, order: roll(`${key}/${index}`) }))
        .sort((a, b) => a.order - b.order)
        .map(({ item }) => item),
  };
}
