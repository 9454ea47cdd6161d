/** Whether `actual` has all that `wanted` has. It may have more fields, as defaults add, but no list may differ in length. */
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
