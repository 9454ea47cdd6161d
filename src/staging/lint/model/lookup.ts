/** A map from a key to a list of values. */
export class Index<T, Key = string> {
  readonly #lists = new Map<Key, T[]>();

  add(key: Key, manifest: T): void {
    const list = this.#lists.get(key);
    if (!list) this.#lists.set(key, [manifest]);
    else if (list.at(-1) !== manifest) list.push(manifest);
  }

  get(key: Key): T[] {
    return this.#lists.get(key) ?? [];
  }
}

/** Does the work when its result is first needed. */
export function lazy<Value>(work: () => Value): () => Value {
  const once = memoize(work);
  return () => once(undefined);
}

/** Caches the result of `work` for each argument. */
export function memoize<Key, Value>(work: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, work(key));
    return known.get(key) as Value;
  };
}
