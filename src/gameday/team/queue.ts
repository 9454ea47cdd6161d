export type TeamAction = 'setting-up' | 'verifying' | 'hint' | 'adding-fault' | 'picking' | 'handing-in' | 'ending';

/** All that is done to one team's drill goes through this, one action at a time, so that none can overtake another. */
export class ActionQueue {
  readonly #entries: { action: TeamAction; result: Promise<unknown> }[] = [];
  #last: Promise<unknown> = Promise.resolve();

  /** The action that is running, and then those that wait. */
  get actions(): TeamAction[] {
    return this.#entries.map(({ action }) => action);
  }

  run<T>(action: TeamAction, work: () => Promise<T>): Promise<T> {
    const result = this.#last.then(work).finally(() => this.#entries.shift());
    this.#entries.push({ action, result });
    this.#last = result.catch(() => {});
    return result;
  }

  /** Like `run`, but if the last action is the same, it gives that one's result. */
  share<T>(action: TeamAction, work: () => Promise<T>): Promise<T> {
    const last = this.#entries.at(-1);
    return last?.action === action ? (last.result as Promise<T>) : this.run(action, work);
  }

  /** Resolves when the actions that are in the queue now have ended. */
  idle(): Promise<unknown> {
    return this.#last;
  }
}
