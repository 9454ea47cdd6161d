import type { Check, Verifier } from '../../api/app.ts';
import { type Observation, unknown } from '../../api/observation.ts';
import { messageOf } from '../../util/problem.ts';
import { ScenarioError } from '../plan/scenario-error.ts';
import type { RunningDrill } from '../running.ts';
import type { Result } from '../store/verdict.ts';

/** Hardly any program gives up on a request sooner. */
const shortestTimeoutMs = 1000;

export function observeAll({ context }: RunningDrill, verifiers: Verifier[]): Promise<Result[]> {
  const observe = async (verifier: Verifier) => {
    try {
      const began = performance.now();
      const result = resultOf(verifier, await verifier.observe(context));
      const isSlow = result.status === 'fail' && performance.now() - began >= shortestTimeoutMs;
      return isSlow ? { ...result, slow: true as const } : result;
    } catch (error) {
      return couldNotCheck(verifier, error, `Could not check: ${messageOf(error)}`);
    }
  };
  return Promise.all(verifiers.map(observe));
}

/** Tells the player what is about to be disrupted. */
export type Announce = (sentence: string) => unknown;

/** Runs checks that disrupt the app, one after another, until one does not pass. */
export async function observeOverTime(
  drill: RunningDrill,
  verifiers: Verifier[],
  announce: Announce,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const verifier of verifiers) {
    if (!allPass(results)) break;
    await announce(`\`verify\` will now ${verifier.disrupts}.`);
    results.push(...(await observeAll(drill, [verifier])));
  }
  return results;
}

export function couldNotCheck(check: Check, error: unknown, evidence: string): Result {
  return { ...resultOf(check, unknown(evidence)), ...(error instanceof ScenarioError && { scenarioError: true }) };
}

export const allPass = (results: Result[]): boolean => results.every(({ status }) => status === 'pass');
export const resultOf = ({ id, title, kind, subject, mitigation }: Check, observation: Observation): Result => ({
  id,
  title,
  kind,
  ...(subject && { subject }),
  ...(mitigation && { mitigation }),
  ...observation,
});
