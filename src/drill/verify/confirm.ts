import type { Fault } from '../../api/scenario.ts';
import { waitFor } from '../../util/poll.ts';
import { settle } from '../lifecycle/apply.ts';
import type { RunningDrill } from '../running.ts';
import type { Result } from './verdict.ts';
import { observePaths, presentFaults } from './verify.ts';

/** Waits until exactly the `remaining` faults are present, and the first of them shows as it should. */
export async function confirmOutage(drill: RunningDrill, remaining: Fault[] = drill.plan.faults): Promise<void> {
  await settle(drill);
  const obstacle = async () => {
    const present = await presentFaults(drill);
    const odd = drill.plan.faults.findIndex((fault) => present.includes(fault) !== remaining.includes(fault));
    const paths = await observePaths(drill);
    const unexpected = remaining[0] && mismatch(remaining[0], paths, remaining.slice(1));
    return (
      unexpected ??
      (odd < 0
        ? undefined
        : `fault ${odd + 1} is ${present.includes(drill.plan.faults[odd] as Fault) ? 'still' : 'not'} present`)
    );
  };
  await waitFor('the outage to show', obstacle, 30);
}

type Symptomatic = Pick<Fault, 'symptoms'>;

/** How the results differ from a fault's symptoms. Not just any failure proves a fault. */
export function mismatch({ symptoms }: Symptomatic, results: Result[], later: Symptomatic[] = []): string | undefined {
  // A later fault that spares part of the path, such as one in the caller, may stop a request before this one can.
  const beside = later.filter((other) => Object.values(other.symptoms).includes('passes'));
  if (!results.some(({ id }) => symptoms[id] instanceof RegExp))
    return 'the fault names no symptom among the checks of this app';
  for (const { id, kind, status, evidence } of results) {
    const expected = symptoms[id] ?? (kind === 'healthy' ? 'passes' : undefined);
    if (expected === 'passes' && status !== 'pass') return `check ${id} should pass, but says: ${evidence}`;
    const explains = (other: RegExp | 'passes' | undefined) => other instanceof RegExp && other.test(evidence);
    const isExplained = explains(expected) || beside.some((other) => explains(other.symptoms[id]));
    if (expected instanceof RegExp && (status !== 'fail' || !isExplained)) {
      return `check ${id} should fail with ${expected}, but its status is ${status}: ${evidence}`;
    }
  }
  return undefined;
}
