/** A team cannot reset its own drill. This rewrites the advice to do so in every text of a verdict or a hint. */
export function forTeams<T>(value: T): T {
  const rewritten = JSON.stringify(value)
    .replace(/\b([Rr])un `faultdrill reset`/g, (_all, r) => `${r === 'R' ? 'A' : 'a'}sk your facilitator for a reset`)
    .replaceAll('or `faultdrill reset`', 'or ask your facilitator for a reset')
    .replaceAll('. `faultdrill reset`', '. A reset by your facilitator')
    .replaceAll('`faultdrill reset`', 'a reset by your facilitator');
  return JSON.parse(rewritten);
}
