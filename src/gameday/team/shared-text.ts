export const longestText = 5000;

/**
 * Saves one player's edit of a text that teammates write too. `base` is the text that the edit began with, and `current`
 * is the text now. Every line that either side has written since `base` is kept.
 */
export function mergeEdit(current: string, base: string, edited: string): string {
  if (current === base || current === edited) return edited;
  const [now, before, own] = [current, base, edited].map((text) => (text ? text.split('\n') : [])) as [
    string[],
    string[],
    string[],
  ];
  const removedByOthers = new Set(before.filter((line) => !now.includes(line)));
  const addedByOthers = now.filter((line) => !before.includes(line) && !own.includes(line));
  return [...own.filter((line) => !removedByOthers.has(line)), ...addedByOthers].join('\n');
}
