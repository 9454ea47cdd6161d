import type { Fault } from '../../api/fault.ts';
import { waitFor } from '../../util/poll.ts';
import { ScenarioError } from '../plan/scenario-error.ts';
import type { RunningDrill } from '../running.ts';
import type { Result } from '../store/verdict.ts';
import { settle } from './settle.ts';
import { observePaths, presentFaults } from './verify.ts';

/** Waits until exactly the `remaining` faults are present, and the first of them shows as it should. */
export async function confirmOutage(drill: RunningDrill, remaining: Fault[] = drill.plan.faults): Promise<void> {
  await settle(drill);
  const { faults } = drill.plan;
  const obstacle = async () => {
    const present = await presentFaults(drill);
    const paths = await observePaths(drill);
    const [first, ...later] = remaining;
    const unexpected = first && mismatch(first, paths, later);
    if (unexpected) throwScenarioErrors(paths);
    const odd = faults.find((fault) => present.includes(fault) !== remaining.includes(fault));
    return (
      unexpected ?? (odd && `fault ${faults.indexOf(odd) + 1} is ${present.includes(odd) ? 'still' : 'not'} present`)
    );
  };
  await waitFor('the outage to show', obstacle, 30);
}

/** Throws the first error of a user's scenario that kept one of these checks from running. */
export function throwScenarioErrors(results: Result[]): void {
  const failed = results.find(({ scenarioError }) => scenarioError);
  if (failed) throw new ScenarioError(failed.evidence);
}

type Symptomatic = Pick<Fault, 'symptoms'>;

/** Says how the results differ from a fault's symptoms. A failure of another kind does not prove the fault. */
export function mismatch({ symptoms }: Symptomatic, results: Result[], later: Symptomatic[] = []): string | undefined {
  // A later fault that affects only part of the path, such as one in the caller, may stop a request first.
  const partial = later.filter((other) => Object.values(other.symptoms).includes('passes'));
  if (!results.some(({ id }) => symptoms[id] instanceof RegExp))
    return 'the fault names no symptom among the checks of this app';
  for (const { id, kind, status, evidence } of results) {
    const expected = symptoms[id] ?? (kind === 'healthy' ? 'passes' : undefined);
    if (expected === 'passes' && status !== 'pass') return `check ${id} should pass, but says: ${evidence}`;
    const explains = (other: RegExp | 'passes' | undefined) => other instanceof RegExp && other.test(evidence);
    const isExplained = explains(expected) || partial.some((other) => explains(other.symptoms[id]));
    if (expected instanceof RegExp && (status !== 'fail' || !isExplained)) {
      return `check ${id} should fail with ${expected}, but its status is ${status}: ${evidence}`;
    }
  }
  return undefined;
}
