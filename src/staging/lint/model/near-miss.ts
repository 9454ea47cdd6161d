import { distance } from 'fastest-levenshtein';
import { type Graph, scopesOf } from './graph.ts';
import { Index } from './lookup.ts';
import type { Manifest } from './manifest.ts';
import { type Requirement, satisfies } from './selector.ts';
import type { Workload } from './workload.ts';

export interface NearMiss {
  workload: Workload;
  /** The labels that the pods have instead of the selector's. */
  difference: string;
  /** True if the pods only lack a label, which a controller could add at run time. */
  onlyLacks: boolean;
}

/** Whether two strings differ only in case, or by one added, missing, changed or swapped letter. */
export function isTypo(a: string, b: string): boolean {
  const [x, y] = [a.toLowerCase(), b.toLowerCase()];
  const apart = distance(x, y);
  return apart <= 1 || (apart === 2 && [...x].sort().join() === [...y].sort().join());
}

/**
 * The string, and the string without each of its letters. Two strings that differ by one typo share a variant, so an
 * index of variants avoids comparing every pair.
 */
export function deletionVariants(text: string): string[] {
  const lower = text.toLowerCase().slice(0, 63);
  return [lower, ...Array.from(lower, (_letter, at) => lower.slice(0, at) + lower.slice(at + 1))];
}

export const maxCandidates = 25;

/** Returns a function that finds the workload which a selector with no match was probably meant to select. */
export function nearMisses(
  graph: Graph,
): (from: Pick<Manifest, 'name' | 'namespace'>, selector: Requirement[]) => NearMiss | undefined {
  let byValue: Index<Workload> | undefined;
  const indexed = () => {
    const index = new Index<Workload>();
    for (const workload of graph.workloads) {
      for (const value of new Set(workload.labels.values()))
        for (const key of deletionVariants(value)) index.add(`${workload.manifest.namespace ?? ''} ${key}`, workload);
    }
    return index;
  };
  return ({ name, namespace }, selector) => {
    const scopes = scopesOf(namespace);
    const sameName = graph.workloadsBy(scopes, `name ${name}`).find(({ isJob }) => !isJob);
    if (sameName) return compare(sameName, selector);
    byValue ??= indexed();
    const index = byValue;
    const keys = selector.flatMap(({ values: [value] }) => (value ? deletionVariants(value) : []));
    const lists = scopes
      .flatMap((scope) => keys.map((key) => index.get(`${scope} ${key}`)))
      .sort((a, b) => a.length - b.length);
    const candidates = [...new Set(lists.flatMap((list) => list.slice(0, maxCandidates)))];
    const close = candidates.find((workload) => isClose(workload, selector));
    return close && compare(close, selector);
  };
}

/** True if all labels match except one, and that one has a typo in its value or has its value under another key. */
function isClose(workload: Workload, selector: Requirement[]): boolean {
  const [unmet, ...more] = selector.filter((each) => !satisfies(workload, each));
  if (!unmet || more.length > 0) return false;
  const [wanted = ''] = unmet.values;
  const value = workload.labels.get(unmet.key);
  if (unmet.operator !== 'In') return false;
  if (value !== undefined) return isTypo(value, wanted);
  return [...workload.labels].some(
    ([key, other]) =>
      other === wanted &&
      !/part-of|instance|managed-by|release|heritage/.test(key) &&
      !selector.some((each) => each.key === key),
  );
}

export function compare(workload: Workload, selector: Requirement[]): NearMiss {
  const unmet = selector.filter((each) => !satisfies(workload, each));
  const instead = unmet.map(
    ({ key, values: [wanted] }) =>
      [...workload.labels].find(([other]) => other === key) ??
      [...workload.labels].find(([, value]) => value === wanted),
  );
  const found = instead.flatMap((pair) => pair?.join('=') ?? []);
  const all = [...workload.labels].map((pair) => pair.join('=')).join(',');
  return {
    workload,
    difference: found.join(',') || (all ? `only ${all}` : 'no labels'),
    onlyLacks: found.length === 0 && unmet.length < selector.length,
  };
}
