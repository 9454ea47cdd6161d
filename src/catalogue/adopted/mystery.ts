import { layers } from '../../../scenarios/_faults/portable.ts';
import { drawFrom } from '../../api/random.ts';
import type { Scenario } from '../../api/scenario.ts';
import { UsageProblem } from '../../util/problem.ts';
import { counted } from '../../util/text.ts';
import type { AdoptedApp } from './folder.ts';
import { commonParts, makerOf, type Placement } from './scenarios.ts';

const workloadOf = ({ namespace, target }: Placement): string => `${namespace}/${target.kind}/${target.name}`;
const serviceOf = ({ namespace, target }: Placement): string => `${namespace}/${target.service}`;
const addsPolicy = ({ fault }: Placement): boolean => fault.topics.includes('network-policy');

function conflict(a: Placement, b: Placement): boolean {
  if (a.fault.isAlone || b.fault.isAlone) return true;
  const isSamePart = workloadOf(a) === workloadOf(b) || serviceOf(a) === serviceOf(b);
  return isSamePart && (a.fault.layer === b.fault.layer || (addsPolicy(a) && addsPolicy(b)));
}

/** Draws `count` faults that fit together, or as many as there are. They are in the order in which a player finds them. */
export function drawPlacements(kept: Placement[], count: number, seed: number): Placement[] {
  const fill = (order: Placement[]) => {
    const drawn: Placement[] = [];
    for (const each of order)
      if (drawn.length < count && !drawn.some((other) => conflict(each, other))) drawn.push(each);
    return drawn;
  };
  let best: Placement[] = [];
  for (let attempt = 0; attempt <= 20 && best.length < count; attempt += 1) {
    const order = drawFrom(seed).shuffle(`mystery${'+'.repeat(attempt)}`, kept);
    const drawn = fill(
      count > 1 ? order.toSorted((a, b) => Number(a.fault.isAlone ?? 0) - Number(b.fault.isAlone ?? 0)) : order,
    );
    if (drawn.length > best.length) best = drawn;
  }
  // The more checks fail with a workload, the more depends on it. Its faults hide those of its callers.
  const reach = (placement: Placement) =>
    Math.max(...kept.filter((each) => workloadOf(each) === workloadOf(placement)).map(({ failing }) => failing.length));
  return best.sort(
    (a, b) =>
      reach(b) - reach(a) ||
      workloadOf(a).localeCompare(workloadOf(b)) ||
      layers.indexOf(a.fault.layer) - layers.indexOf(b.fault.layer),
  );
}

export interface OwnMystery {
  scenario: Scenario;
  /** The ids of the scenarios whose faults it has. */
  drawn: string[];
}

/** With `ids`, it has exactly the faults of those scenarios. */
export function adoptedMystery(
  app: AdoptedApp,
  kept: Placement[],
  count: number,
  seed: number,
  ids?: string[],
): OwnMystery {
  const drawn = ids
    ? ids.flatMap((id) => kept.find((each) => each.id === id) ?? [])
    : drawPlacements(kept, count, seed);
  const [first] = drawn;
  if (!first || drawn.length < (ids?.length ?? 0))
    throw new UsageProblem(
      `${app.name} no longer has ${ids ? `all ${counted(ids.length, 'fault')} of this mystery` : 'a fault'}.`,
      'Run `faultdrill adopt` again, or start another drill.',
    );
  const scenario: Scenario = {
    ...commonParts(app, first),
    id: `${app.name}-mystery`,
    title: `${app.name}: mystery outage`,
    level: 'advanced',
    minutes: 15 * drawn.length,
    topics: ['on-call'],
    story: () => `PAGE: ${app.name} is failing, and nobody knows why. Fixing one problem may uncover another.`,
    faults: drawn.map(makerOf),
  };
  return { scenario, drawn: drawn.map(({ id }) => id) };
}
