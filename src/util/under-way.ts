/** Returns a function that starts `work`, unless it is under way already. Callers that overlap then share its result. */
export function whileUnderWay<T>(work: () => Promise<T>): () => Promise<T> {
  let running: Promise<T> | undefined;
  return () => (running ??= work().finally(() => (running = undefined)));
}
