import type { Verifier } from '../../api/app.ts';
import type { Fault } from '../../api/fault.ts';
import { describeSymptom, isFailure, shows } from '../../api/observation.ts';
import { waitFor } from '../../util/poll.ts';
import type { Plan } from '../plan/plan.ts';
import { ScenarioError } from '../plan/scenario-error.ts';
import type { RunningDrill } from '../running.ts';
import type { Result } from '../store/verdict.ts';
import { presentFaults } from './gate.ts';
import { allPass, observeOverTime } from './observe.ts';
import { observePaths } from './paths.ts';
import { settle } from './pending.ts';

/** Waits until exactly the `remaining` faults are present, and the first of them shows as it should. */
export async function confirmOutage(drill: RunningDrill, remaining: Fault[] = drill.plan.faults): Promise<void> {
  await settle(drill);
  const { faults } = drill.plan;
  const [first, ...later] = remaining;
  const overTime = first ? checksOverTime(drill.plan, first) : [];
  const obstacle = async () => {
    const present = await presentFaults(drill);
    const paths = await observePaths(drill);
    // Nobody is playing yet, so there is nobody to tell.
    if (allPass(paths)) paths.push(...(await observeOverTime(drill, overTime, () => {})));
    const unexpected = first && mismatch(first, paths, later);
    if (unexpected) throwScenarioErrors(paths);
    const odd = faults.find((fault) => present.includes(fault) !== remaining.includes(fault));
    const what =
      unexpected ?? (odd && `fault ${faults.indexOf(odd) + 1} is ${present.includes(odd) ? 'still' : 'not'} present`);
    return what ? { what, stage: paths.map(({ status, codes }) => [status, codes]).join() } : undefined;
  };
  await waitFor('the outage to show', obstacle, 30);
  for (const { outage } of first?.waits ?? [])
    if (outage) await waitFor('Kubernetes to report the outage', () => outage(drill.context), 30);
}

/** The checks that must disrupt the app to show this fault. */
export const checksOverTime = ({ checks }: Plan, { symptoms }: Fault): Verifier[] =>
  checks.filter(({ id, disrupts }) => disrupts && isFailure(symptoms[id]));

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
  if (!results.some(({ id }) => isFailure(symptoms[id]))) {
    const other = results.find(({ status }) => status !== 'pass');
    return `the fault names no symptom among the checks of this app${other ? `, and ${other.id} says: ${other.evidence}` : ''}`;
  }
  for (const result of results) {
    const { id, kind, status, evidence } = result;
    const expected = symptoms[id] ?? (kind === 'healthy' ? 'passes' : undefined);
    if (expected === 'passes' && status !== 'pass') return `check ${id} should pass, but says: ${evidence}`;
    const isExplained = [expected, ...partial.map((other) => other.symptoms[id])].some((each) => shows(each, result));
    if (isFailure(expected) && !isExplained)
      return `check ${id} should fail${describeSymptom(expected)}, but its status is ${status}: ${evidence}`;
  }
  return undefined;
}
