import { cpus } from 'node:os';
import { sum } from './sum.ts';

/** No wait lasts longer than this many times its own time. */
export const mostStretch = 4;

/** With less idle time than this, every core counts as busy. */
export const busyBelow = 0.05;

/** The share of all processor time that was idle since the last call. */
export function idleShares(): () => number {
  const read = () => {
    const times = cpus().map((cpu) => cpu.times);
    return { idle: sum(times.map(({ idle }) => idle)), all: sum(times.flatMap((each) => Object.values(each))) };
  };
  let before: ReturnType<typeof read> | undefined;
  return () => {
    const now = read();
    const share = before && now.all > before.all ? (now.idle - before.idle) / (now.all - before.all) : 1;
    before = now;
    return share;
  };
}

/**
 * Decides when to give up waiting. The time begins again with each stage that was not seen before, because that is
 * progress. It passes more slowly while every core is busy, because the work is then slower too.
 */
export class Patience {
  readonly #seconds: number;
  readonly #idleShare: () => number;
  readonly #began = performance.now();
  readonly #seen = new Set<unknown>();
  #used = 0;
  #countedUntil = 0;

  constructor(seconds: number, idleShare = idleShares()) {
    this.#seconds = seconds;
    this.#idleShare = idleShare;
  }

  /** In seconds. */
  waited(): number {
    return (performance.now() - this.#began) / 1000;
  }

  isOver(): boolean {
    const [waited, fresh] = [this.waited(), this.waited() - this.#countedUntil];
    if (fresh >= 1) {
      this.#used += this.#idleShare() < busyBelow ? fresh / mostStretch : fresh;
      this.#countedUntil = waited;
    }
    return this.#used + waited - this.#countedUntil >= this.#seconds || waited >= this.#seconds * mostStretch;
  }

  /** Returns true if the work has not been at this stage before, and there is time left for it. */
  note(stage: unknown): boolean {
    const isProgress = this.#seen.size > 0 && !this.#seen.has(stage);
    this.#seen.add(stage);
    if (isProgress) [this.#used, this.#countedUntil] = [0, this.waited()];
    return isProgress && this.waited() < this.#seconds * mostStretch;
  }
}
