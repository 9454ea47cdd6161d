import { distance } from 'fastest-levenshtein';
import { type Graph, scopesOf } from './graph.ts';
import type { Item } from './items.ts';
import { Index } from './lookup.ts';
import type { Pods } from './pods.ts';
import { meets, type Requirement } from './selector.ts';

export interface NearMiss {
  pods: Pods;
  /** What the pods have in place of what is asked for. */
  difference: string;
  /** The pods only lack a label, which something could add while they run. */
  onlyLacks: boolean;
}

/** One slip of the finger apart: a letter added, lost, changed or swapped, or another case. */
export function isSlip(a: string, b: string): boolean {
  const [x, y] = [a.toLowerCase(), b.toLowerCase()];
  const apart = distance(x, y);
  return apart <= 1 || (apart === 2 && [...x].sort().join() === [...y].sort().join());
}

/** Two texts that are one slip apart share one of these, so no text is ever compared with all the others. */
function shortened(text: string): string[] {
  const lower = text.toLowerCase().slice(0, 63);
  return [lower, ...Array.from(lower, (_letter, at) => lower.slice(0, at) + lower.slice(at + 1))];
}

const enough = 25;

/** Returns a finder of the pods that a selector which matches nothing was most likely meant for. */
export function nearMisses(graph: Graph): (service: Item, selector: Requirement[]) => NearMiss | undefined {
  let byValue: Index<Pods> | undefined;
  const indexed = () => {
    const index = new Index<Pods>();
    for (const pods of graph.pods) {
      for (const value of new Set(pods.labels.values()))
        for (const key of shortened(value)) index.add(`${pods.item.namespace ?? ''} ${key}`, pods);
    }
    return index;
  };
  return (service, selector) => {
    const scopes = scopesOf(service.namespace);
    const [namesake] = graph.podsBy(scopes, `name ${service.name}`);
    if (namesake) return compare(namesake, selector);
    byValue ??= indexed();
    const index = byValue;
    const keys = selector.flatMap(({ values: [value = ''] }) => shortened(value));
    const lists = scopes
      .flatMap((scope) => keys.map((key) => index.get(`${scope} ${key}`)))
      .sort((a, b) => a.length - b.length);
    const candidates = [...new Set(lists.flatMap((list) => list.slice(0, enough)))];
    const close = candidates.find((pods) => isClose(pods, selector));
    return close && compare(close, selector);
  };
}

/** All but one label match, and that one has a slip in its value, or its value stands under another key. */
function isClose(pods: Pods, selector: Requirement[]): boolean {
  const [unmet, ...more] = selector.filter((each) => !meets(pods, each));
  if (!unmet || more.length > 0) return false;
  const [wanted = ''] = unmet.values;
  const value = pods.labels.get(unmet.key);
  if (value !== undefined) return isSlip(value, wanted);
  return [...pods.labels].some(([key, other]) => other === wanted && !selector.some((each) => each.key === key));
}

function compare(pods: Pods, selector: Requirement[]): NearMiss {
  const unmet = selector.filter((each) => !meets(pods, each));
  const instead = unmet.map(
    ({ key, values: [wanted] }) =>
      [...pods.labels].find(([other]) => other === key) ?? [...pods.labels].find(([, value]) => value === wanted),
  );
  const found = instead.flatMap((pair) => pair?.join('=') ?? []);
  const all = [...pods.labels].map((pair) => pair.join('=')).join(',');
  return {
    pods,
    difference: found.join(',') || (all ? `only ${all}` : 'no labels'),
    onlyLacks: found.length === 0 && unmet.length < selector.length,
  };
}
