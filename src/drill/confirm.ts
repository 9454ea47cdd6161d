import { waitFor } from '../kit/poll.ts';
import type { Fault } from '../kit/scenario.ts';
import { settle } from './deploy.ts';
import type { Stage } from './stage.ts';
import type { Result } from './verdict.ts';
import { observePaths, presentFaults } from './verify.ts';

/** Waits until exactly the `remaining` faults are present, and the first of them shows as it should. */
export async function confirmOutage(stage: Stage, remaining: Fault[] = stage.plan.faults): Promise<void> {
  await settle(stage);
  const obstacle = async () => {
    const present = await presentFaults(stage);
    const odd = stage.plan.faults.findIndex((fault) => present.includes(fault) !== remaining.includes(fault));
    const paths = await observePaths(stage);
    const unexpected = remaining[0] && mismatch(remaining[0], paths);
    return (
      unexpected ??
      (odd < 0
        ? undefined
        : `fault ${odd + 1} is ${present.includes(stage.plan.faults[odd] as Fault) ? 'still' : 'not'} present`)
    );
  };
  await waitFor('the outage to show', obstacle, 30);
}

/** How the results differ from a fault's symptoms. Not just any failure proves a fault. */
export function mismatch({ symptoms }: Pick<Fault, 'symptoms'>, results: Result[]): string | undefined {
  if (!results.some(({ id }) => symptoms[id] instanceof RegExp))
    return 'the fault names no symptom among the checks of this app';
  for (const { id, kind, status, evidence } of results) {
    const expected = symptoms[id] ?? (kind === 'healthy' ? 'passes' : undefined);
    if (expected === 'passes' && status !== 'pass') return `check ${id} should pass, but says: ${evidence}`;
    if (expected instanceof RegExp && (status !== 'fail' || !expected.test(evidence))) {
      return `check ${id} should fail with ${expected}, but its status is ${status}: ${evidence}`;
    }
  }
  return undefined;
}
