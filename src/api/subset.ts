/** Whether `wanted` is a subset of `actual`. `actual` may have more fields, but each list must have the same length. */
export function isSubset(actual: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted)) {
    return (
      Array.isArray(actual) &&
      actual.length === wanted.length &&
      wanted.every((item, index) => isSubset(actual[index], item))
    );
  }
  if (typeof wanted !== 'object' || wanted === null) return wanted === undefined || actual === wanted;
  if (typeof actual !== 'object' || actual === null) return false;
  return Object.entries(wanted).every(([key, value]) => isSubset((actual as Record<string, unknown>)[key], value));
}
