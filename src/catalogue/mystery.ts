import { laterMysteryBackground, mysteryBackground, mysteryShop } from '../../scenarios/_apps/mystery.ts';
import { drawFrom } from '../api/random.ts';
import type { Scenario } from '../api/scenario.ts';
import { rankOf } from '../cluster/versions.ts';
import { whyNotShared } from '../drill/plan/requirements.ts';
import { UsageProblem } from '../util/problem.ts';
import { defaultPool, isBuiltInPool, poolOrder } from './pools.ts';

export const defaultFaultCount = 2;

export interface MysteryDraw {
  pool: string;
  count: number;
  seed: number;
  /** Set to draw only faults that work in one namespace. */
  shared?: boolean;
}

const conflict = (a: Scenario, b: Scenario) =>
  a === b || a.mystery?.parts?.some((part) => b.mystery?.parts?.includes(part));

/** A person may name scenarios that no draw would give. */
export function refuseMisfits(drawn: Scenario[]): void {
  for (const [index, scenario] of drawn.entries()) {
    const other = drawn.slice(0, index).find((each) => conflict(each, scenario));
    if (scenario.mystery && !other) continue;
    throw new UsageProblem(
      other ? `A mystery cannot have both ${other.id} and ${scenario.id}.` : `${scenario.id} is in no mystery's pool.`,
      'Copy the command from "Play it again" in the debrief, or leave out --drawn.',
    );
  }
}

/** Draws scenarios whose faults fit together, lowest layer first. The same arguments always give the same result. */
export function drawMystery(scenarios: Scenario[], { pool, count, seed, shared }: MysteryDraw): Scenario[] {
  const byId = new Map(scenarios.map((scenario) => [scenario.id, scenario]));
  let drawn: Scenario[] = [];
  // A fault that conflicts with most others can leave too few to choose from. Then the draw is made again.
  for (let attempt = 0; attempt <= 20 && drawn.length < count; attempt += 1) {
    drawn = [];
    for (const id of drawFrom(seed).shuffle(`mystery${'+'.repeat(attempt)}`, poolOrder(pool, scenarios))) {
      const candidate = byId.get(id);
      if (!candidate || drawn.length === count || drawn.some((other) => conflict(candidate, other))) continue;
      if (!(shared && whyNotShared(mysteryOf([candidate]), seed))) drawn.push(candidate);
    }
  }
  return drawn.sort((a, b) => (a.mystery?.layer ?? 0) - (b.mystery?.layer ?? 0) || (a.id < b.id ? -1 : 1));
}

/** The faults of these scenarios, in this order, on one app. */
export function mysteryOf(drawn: Scenario[], count = drawn.length, pool = defaultPool): Scenario {
  const background = isBuiltInPool(pool) && pool !== defaultPool ? laterMysteryBackground : mysteryBackground;
  const ends = (end: 'min' | 'max') =>
    drawn.flatMap(({ kubernetes }) => kubernetes?.[end] ?? []).sort((a, b) => rankOf(a) - rankOf(b));
  return {
    id: 'mystery',
    title: 'Mystery outage',
    level: 'advanced',
    minutes: 15 * count,
    topics: ['on-call'],
    namespace: 'shop',
    story: () =>
      'PAGE: The storefront is failing, and nobody knows why. The problem may be in the app, in the cluster or on the node. Fixing one problem may uncover another.',
    app: mysteryShop,
    faults: drawn.flatMap(({ faults }) => faults),
    // A user's fault may rely on an app that has nothing else in it.
    background: drawn.every((each) => each.background) ? background : undefined,
    nodes: Math.max(1, ...drawn.map(({ nodes = 1 }) => nodes)),
    programs: drawn.flatMap(({ programs = [] }) => programs),
    images: drawn.flatMap(({ images = [] }) => images),
    kubernetes: { min: ends('min').at(-1), max: ends('max')[0] },
  };
}
